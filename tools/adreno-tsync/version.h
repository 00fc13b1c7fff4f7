/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOL_VERSION_H
#define TOOL_VERSION_H

#define TOOL_VERSION "0.1.0"

#endif /* TOOL_VERSION_H */
