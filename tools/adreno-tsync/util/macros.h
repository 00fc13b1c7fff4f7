/* SPDX-License-Identifier: GPL-2.0 */
/* What the tool asks of the compiler and the assembler beyond standard C */
#ifndef UTIL_MACROS_H
#define UTIL_MACROS_H

#define ATTRIBUTE(name)			__attribute__((name))
#define PRINTF_LIKE(string, first)	ATTRIBUTE(__format__(__printf__, string, first))
#define ALWAYS_INLINE			ATTRIBUTE(__always_inline__)
#define MUST_CHECK			ATTRIBUTE(__warn_unused_result__)
#define NORETURN			ATTRIBUTE(__noreturn__)
#define WEAK				ATTRIBUTE(__weak__)

/* Marks a macro that stands for more than one element of an initializer. */
#define SEVERAL(...)			__VA_ARGS__

#define QUOTE_TOKEN(token)		#token
#define QUOTE(macro)			QUOTE_TOKEN(macro)

/*
 * Defines the string @name as the contents of the file at @path, which is relative to the top
 * of the source tree. It uses only what ELF, Mach-O and PE assemblers share. The symbol is
 * global because link-time optimization may put it and its users in different objects.
 */
#define EMBED_TEXT(name, path)							\
	asm(".data\n.globl " #name "\n"						\
	    #name ": .incbin \"" path "\"\n.byte 0\n.text");			\
	extern const char name[] asm(#name) ATTRIBUTE(__visibility__("hidden"))

#endif /* UTIL_MACROS_H */
