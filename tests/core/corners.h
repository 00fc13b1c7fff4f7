/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CORNERS_H
#define CORNERS_H

/* In how many of corners.c's scenes the bound is false */
int violated_corners(void);

#endif /* CORNERS_H */
