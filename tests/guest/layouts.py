# SPDX-License-Identifier: GPL-2.0
"""Record layouts of KGSL's events, and small modules that fire events laid out in them."""

import re

TYPES = {"u": "u32", "i": "s32", "q": "u64", "l": "s64", "h": "u16", "b": "s8", "a": "char",
         "p": "void *"}


def layout(**events):
    """Each event is 'kind:name,name kind:name ...', with the kinds of TYPES."""
    return {f"adreno_cmdbatch_{event}": [(TYPES[group[0]], name) for group in text.split()
                                         for name in group[2:].split(",")]
            for event, text in events.items()}


QUEUED = "u:id,timestamp,queued,flags,prio"
SYNC = "u:id,timestamp q:ticks i:prio"
SUBMITTED = "u:id,timestamp i:inflight u:flags q:ticks,secs,usecs i:prio,rb_id u:rptr,wptr " \
            "i:q_inflight"
RETIRED = "u:id,timestamp i:inflight u:recovery,flags q:start,retire i:prio,rb_id u:rptr,wptr " \
          "i:q_inflight q:fault_recovery"
RETIRED_5_4 = RETIRED + " u:dispatch_queue q:submitted_to_rb,retired_on_gmu"
READY = "u:id i:prio u:timestamp,requeue_cnt"

USABLE = {
    "quest1": layout(queued=QUEUED + " q:secs,nsecs", sync=SYNC,
                     submitted=SUBMITTED.replace("usecs", "nsecs"),
                     retired=RETIRED.replace("retire ", "retire,secs,nsecs ")),
    "quest2": layout(queued=QUEUED, sync=SYNC, submitted=SUBMITTED, retired=RETIRED),
    "v5_4": layout(queued=QUEUED, sync=SYNC, submitted=SUBMITTED, retired=RETIRED_5_4),
    "quest3": layout(queued=QUEUED, ready=READY, sync=SYNC,
                     submitted=SUBMITTED + " i:dispatch_queue", retired=RETIRED_5_4 + ",active"),
    "minimal": layout(submitted="u:id,timestamp q:ticks", retired="u:id,timestamp q:start,retire"),
    "reordered": layout(
        queued="u:prio,flags,timestamp,id", submitted="i:rb_id q:ticks u:flags,timestamp,id i:prio",
        retired="q:active,retire i:rb_id q:start u:timestamp q:submitted_to_rb u:id"),
    "resized": layout(
        queued="h:id q:timestamp,flags b:prio", sync="u:ticks",
        submitted="q:id,timestamp u:ticks l:prio b:rb_id",
        retired="b:inflight q:id h:timestamp u:start,retire,active"),
    "signed_ticks": layout(submitted="u:id,timestamp i:ticks",
                           retired="u:id,timestamp i:start,retire"),
    "extended": layout(
        queued="a:name " + QUEUED, sync="b:tick,id2 " + SYNC + " p:owner",
        submitted="p:owner b:ticks_hi " + SUBMITTED, retired="a:name h:started " + RETIRED_5_4,
        fault="u:id"),
}
UNUSABLE = {
    "no_start": (layout(submitted=SUBMITTED, retired="u:id,timestamp q:retire"),
                 "adreno_cmdbatch_retired lacks start"),
    "text_ticks": (layout(submitted="u:id,timestamp a:ticks", retired=RETIRED),
                   "adreno_cmdbatch_submitted lacks ticks"),
    "no_retired": (layout(submitted=SUBMITTED), "kgsl lacks adreno_cmdbatch_retired"),
}


def from_formats(folder):
    """The batch events of a device's tracefs, and the offset of each field there."""
    events, offsets = {}, {}
    for path in sorted(folder.glob("events/kgsl/adreno_cmdbatch_*/format")):
        fields = fields_in(path.read_text())
        events[path.parent.name] = [(f"{'us'[signed]}{8 * size}", name)
                                    for name, _, size, signed in fields]
        offsets[path.parent.name] = [field[:3] for field in fields]
    return events, offsets


def fields_in(text):
    return [(name, int(offset), int(size), int(signed)) for name, offset, size, signed in
            re.findall(r"(\w+);\s*offset:(\d+);\s*size:(\d+);\s*signed:(\d)", text)
            if int(offset) >= 8]


BATCHES, CTX, FLAGS, PRIO, RB = 40, 77, 0x100, 9, 2
# v[0] is the timestamp, v[1] the ticks at submission. Any other field gets rubbish.
VALUES = {"id": CTX, "timestamp": "v[0]", "flags": FLAGS, "prio": PRIO, "rb_id": RB, "inflight": 1,
          "recovery": 0, "ticks": "v[1]", "submitted_to_rb": "v[1] + 1920",
          "start": "v[1] + 3840", "retire": "v[1] + 23040", "retired_on_gmu": "v[1] + 23232",
          "active": 9600}


def header(name, events):
    text = ""
    for event, fields in events.items():
        entries = " ".join(f"__array(char, {field}, 8)" if kind == "char" else
                           f"__field({kind}, {field})" for kind, field in fields)
        assigns = " ".join(f"memset(&__entry->{field}, 0x5a, sizeof(__entry->{field}));"
                           if kind == "char" or field not in VALUES else
                           f"__entry->{field} = {VALUES[field]};" for kind, field in fields)
        text += (f"TRACE_EVENT({event}, TP_PROTO(const u64 *v), TP_ARGS(v), "
                 f"TP_STRUCT__entry({entries}), TP_fast_assign({assigns}), "
                 f'TP_printk("%d", __entry->ent.pid));\n')
    return f"""
        #undef TRACE_SYSTEM
        #define TRACE_SYSTEM kgsl
        #if !defined(LAYOUT_H) || defined(TRACE_HEADER_MULTI_READ)
        #define LAYOUT_H
        #include <linux/tracepoint.h>
        {text}
        #endif
        #undef TRACE_INCLUDE_PATH
        #define TRACE_INCLUDE_PATH .
        #define TRACE_INCLUDE_FILE {name}
        #include <trace/define_trace.h>
        """


def source(name, events):
    def fire(*names):
        return " ".join(f"trace_adreno_cmdbatch_{event}(v);" for event in names
                        if f"adreno_cmdbatch_{event}" in events)
    return f"""
        #include <linux/delay.h>
        #include <linux/module.h>
        #define CREATE_TRACE_POINTS
        #include "{name}.h"
        static int run(const char *text, const struct kernel_param *param)
        {{
            for (u64 v[2] = {{ 1 }}; v[0] <= {BATCHES}; v[0]++) {{
                {fire("queued", "ready")}
                v[1] = ktime_get_raw_ns() * 192 / 10000 + (1ULL << 31);
                {fire("sync", "submitted")}
                usleep_range(1300, 1300);
                {fire("retired")}
            }}
            msleep(40);
            return 0;
        }}
        static const struct kernel_param_ops ops = {{ .set = run }};
        module_param_cb(run, &ops, NULL, 0200);
        static unsigned int exit_ms;
        module_param(exit_ms, uint, 0);
        static void __exit leave(void) {{ msleep(exit_ms); }}
        module_exit(leave);
        MODULE_LICENSE("GPL");
        """
