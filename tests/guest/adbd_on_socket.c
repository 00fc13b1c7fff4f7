// SPDX-License-Identifier: GPL-2.0
/* Preloaded into adbd, which would otherwise listen on TCP and vsock with no authorisation. */
#include <stdlib.h>

int __system_property_set(const char *name, const char *value);

static void __attribute__((__constructor__)) listen_on_a_unix_socket(void)
{
	__system_property_set("service.adb.listen_addrs", "localfilesystem:/tmp/adbd");
	/* The commands that adbd runs have no such function. */
	unsetenv("LD_PRELOAD");
}
