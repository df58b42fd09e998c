#include "agent/identity.h"

#include <string.h>

#include "hotspot/labels.h"
#include "jfr/format.h"

enum { UNKNOWN_ID = -1 }; /* of a virtual thread, while the collector moves it */

bool tag_mounted_thread(surefoot_thread carrier, struct thread_tag *tag)
{
    tag->java_id = surefoot_virtual_thread_name(carrier, tag->name, sizeof tag->name);
    tag->tid = carrier.tid;
    tag->is_virtual = true;
    return tag->java_id != 0;
}

bool identify(const struct recorder *recorder, struct workspace *workspace,
              const struct thread_tag *own, surefoot_thread thread, bool is_virtual)
{
    struct thread_tag *tag = &workspace->tag;
    if (!is_virtual)
        memcpy(tag, own, offsetof(struct thread_tag, name) + strlen(own->name) + 1);
    else if (!tag_mounted_thread(thread, tag))
        tag->java_id = UNKNOWN_ID;
    if (is_virtual && recorder->options & SUREFOOT_STOP_AT_VIRTUAL_ROOT)
        tag->tid = 0;
    if (tag->java_id != UNKNOWN_ID && surefoot_labels(thread, workspace->labels))
        return true;
    stpcpy(workspace->labels, sf_labels_are_followed() ? JFR_UNREAD_LABELS : "");
    return false;
}

entry_id intern_thread(struct generation *generation, struct thread_tag *tag, const char *labels)
{
    tag->labels = *labels ? generation_intern_text(generation, labels) : 0;
    return *labels && !tag->labels ? 0 : generation_intern_thread(generation, tag);
}
