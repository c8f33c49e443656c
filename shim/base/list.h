// An intrusive doubly linked list. A zeroed list is empty.
#pragma once

#include "base/lock.h"

struct link {
    struct link *previous, *next;
};

struct list {
    struct link *first, *last;
    size_t count;
};

static inline void *link_owner(const void *link, size_t offset) {
    return link ? (char *)link - offset : NULL;
}

#define LIST_ITEM(link, type, member) ((type *)link_owner(link, offsetof(type, member)))
// Another thread could change the list, so the body must not let go of the lock and then go on.
#define LIST_EACH(type, item, list, member) \
    for (type *item = LIST_ITEM((list)->first, type, member), *item##_mark = (type *)(uintptr_t)LOCK_MARK(); item; \
         ASSERT_KEPT_SINCE((uintptr_t)item##_mark), item = LIST_ITEM(item->member.next, type, member))

static inline void list_append(struct list *list, struct link *link) {
    ASSERT_LOCKED();
    *link = (struct link){.previous = list->last};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
    list->count++;
}

static inline void list_prepend(struct list *list, struct link *link) {
    ASSERT_LOCKED();
    *link = (struct link){.next = list->first};
    *(list->first ? &list->first->previous : &list->last) = link;
    list->first = link;
    list->count++;
}

static inline void list_remove(struct list *list, struct link *link) {
    ASSERT_LOCKED();
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    list->count--;
}
