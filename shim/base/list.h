// An intrusive doubly linked list. A zeroed list is empty.
#pragma once

#include "base/common.h"

struct link {
    struct link *previous, *next;
};

struct list {
    struct link *first, *last;
    size_t count;
};

static inline void *link_owner(const struct link *link, size_t offset) {
    return link ? (char *)link - offset : NULL;
}

#define LIST_ITEM(link, type, member) ((type *)link_owner(link, offsetof(type, member)))
#define LIST_EACH(type, item, list, member) \
    for (__auto_type item = LIST_ITEM((list)->first, type, member); item; \
         item = LIST_ITEM(item->member.next, type, member))

static inline void list_append(struct list *list, struct link *link) {
    *link = (struct link){.previous = list->last};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
    list->count++;
}

static inline void list_remove(struct list *list, struct link *link) {
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    list->count--;
}
