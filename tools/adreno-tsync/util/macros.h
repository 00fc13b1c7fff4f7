/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOL_MACROS_H
#define TOOL_MACROS_H

#define ATTRIBUTE(name)			__attribute__((name))
#define PRINTF_LIKE(string, first)	ATTRIBUTE(__format__(printf, string, first))
#define NORETURN			ATTRIBUTE(__noreturn__)
#define WEAK				ATTRIBUTE(__weak__)

/* Marks a macro that stands for more than one element of an initializer. */
#define SEVERAL(...)			__VA_ARGS__

#define QUOTE_TOKEN(token)		#token
#define QUOTE(macro)			QUOTE_TOKEN(macro)

#endif /* TOOL_MACROS_H */
