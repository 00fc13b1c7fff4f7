# SPDX-License-Identifier: GPL-2.0
# Comes before every script that runs in the guest.
# shellcheck shell=dash disable=SC2034

TSYNC=/sys/class/misc/adreno_tsync
SIM=/sys/module/kgsl_sim/parameters

# load_kgsl quest2|quest3|gen8 [PARAMETER=VALUE...]. A built-in KGSL is always a quest2.
load_kgsl() {
	local profile="$1" scheduler=hardware setting
	shift
	case $profile in
	quest2) scheduler=software ;;
	quest3) set -- idle_ms=1080 "$@" ;;
	gen8) set -- gen8=1 "$@" ;;
	esac
	if [ -e /kgsl_sim_$scheduler.ko ]; then
		insmod /kgsl_sim_$scheduler.ko "$@"
		return
	fi
	[ "$profile" = quest2 ] || return
	for setting; do
		echo "${setting#*=}" >"$SIM/${setting%%=*}"
	done
}

# load_tsync [PARAMETER=VALUE...]. A guest of the typed route has a module for each scheduler's
# headers: this takes the one for the KGSL that is loaded, or else the Quest 3's.
load_tsync() {
	local events=/tracing/events/kgsl module=/adreno_tsync_hardware.ko
	[ ! -e $events ] || [ -e $events/gmu_ao_sync ] || module=/adreno_tsync_software.ko
	[ -e $module ] || module=/adreno_tsync.ko
	insmod $module "$@"
}

save_truth() {
	cat /proc/kgsl_sim_truth >"${1:-truth.csv}"
}

save_reads() {
	cat /proc/kgsl_sim_reads >"${1:-reads.csv}"
}

# Every sysfs file of the module, as NAME:VALUE lines
save_sysfs() {
	(cd $TSYNC && grep -s '' ./* stats/* | sed 's|^\./||') >"${1:-sysfs}"
}

deep_suspend() {
	echo deep >/sys/power/mem_sleep
	echo mem >/sys/power/state
}

# Under sh -e, "! command" does not stop the script.
refused() {
	if "$@"; then
		echo "should have failed: $*"
		return 1
	fi
}
