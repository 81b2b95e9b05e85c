#include "wrapper/mounts/guard_order.h"

static void pack_text(Buffer *bytes, const char *text)
{
    if (text != NULL)
        buffer_append(bytes, text, strlen(text) + 1);
}

Buffer guard_order_pack(GuardOrder order)
{
    Buffer bytes = {0};
    buffer_append(&bytes, &order, sizeof order);
    EACH(mount, &order.plan)
        buffer_append(&bytes, mount, sizeof *mount);
    EACH(guarded, &order.guarded)
        buffer_append(&bytes, guarded, sizeof *guarded);
    pack_text(&bytes, order.changed);
    EACH(mount, &order.plan) {
        pack_text(&bytes, mount->path);
        pack_text(&bytes, mount->source);
    }
    EACH(guarded, &order.guarded) {
        pack_text(&bytes, guarded->path);
        pack_text(&bytes, guarded->top);
        pack_text(&bytes, guarded->reads_as);
    }
    ((GuardOrder *)bytes.data)->size = bytes.length;
    return bytes;
}

/* The sender's pointer tells only whether there is a text. */
static char *unpack_text(char **next, const char *senders)
{
    char *text = senders ? *next : NULL;
    *next += text ? strlen(text) + 1 : 0;
    return text;
}

GuardOrder *guard_order_unpack(Buffer *bytes)
{
    if (bytes->length < sizeof(GuardOrder) || bytes->length < ((GuardOrder *)bytes->data)->size)
        return NULL;
    GuardOrder *order = (GuardOrder *)buffer_finish(bytes);
    order->plan.items = (Mount *)(order + 1);
    order->guarded.items = (GuardedPath *)(order->plan.items + order->plan.count);
    char *next = (char *)(order->guarded.items + order->guarded.count);
    order->changed = unpack_text(&next, order->changed);
    order->plan.index = order->guarded.index = (Index){0};
    EACH(mount, &order->plan) {
        mount->path = unpack_text(&next, mount->path);
        index_add(&order->plan.index, mount->path);
        mount->source = unpack_text(&next, mount->source);
    }
    EACH(guarded, &order->guarded) {
        guarded->path = unpack_text(&next, guarded->path);
        guarded->top = unpack_text(&next, guarded->top);
        guarded->reads_as = unpack_text(&next, guarded->reads_as);
    }
    return order;
}

void guard_order_free(GuardOrder **order)
{
    if (*order != NULL)
        index_free(&(*order)->plan.index);
    free(*order);
}
