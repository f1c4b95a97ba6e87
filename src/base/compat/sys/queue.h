/* The linked lists of queue(3) that we use, for a C library that lacks them, as musl does. */
#pragma once

#include <stddef.h>

/* In both kinds of list, `slot` is the address of the pointer that leads to an item. */

#define LIST_HEAD(name, type) \
    struct name {             \
        struct type *first;   \
    }
#define LIST_ENTRY(type)           \
    struct {                       \
        struct type *next, **slot; \
    }

#define LIST_INIT(list) ((list)->first = NULL)
#define LIST_FIRST(list) ((list)->first)
#define LIST_EMPTY(list) (!(list)->first)
#define LIST_NEXT(item, link) ((item)->link.next)

#define LIST_INSERT_HEAD(list, item, link)                 \
    do {                                                   \
        (item)->link.next = (list)->first;                 \
        (item)->link.slot = &(list)->first;                \
        if ((list)->first)                                 \
            (list)->first->link.slot = &(item)->link.next; \
        (list)->first = (item);                            \
    } while (0)

#define LIST_REMOVE(item, link)                               \
    do {                                                      \
        if ((item)->link.next)                                \
            (item)->link.next->link.slot = (item)->link.slot; \
        *(item)->link.slot = (item)->link.next;               \
    } while (0)

/* A list that also knows the slot at its end. */
#define TAILQ_HEAD(name, type)     \
    struct name {                  \
        struct type *first, **end; \
    }
#define TAILQ_ENTRY LIST_ENTRY

#define TAILQ_INIT(list) ((list)->first = NULL, (list)->end = &(list)->first)
#define TAILQ_FIRST LIST_FIRST
#define TAILQ_EMPTY LIST_EMPTY
#define TAILQ_NEXT LIST_NEXT
#define TAILQ_FOREACH(item, list, link) \
    for ((item) = (list)->first; (item); (item) = (item)->link.next)

#define TAILQ_INSERT_HEAD(list, item, link)   \
    do {                                      \
        if (!(list)->first)                   \
            (list)->end = &(item)->link.next; \
        LIST_INSERT_HEAD(list, item, link);   \
    } while (0)

#define TAILQ_INSERT_TAIL(list, item, link) \
    do {                                    \
        (item)->link.next = NULL;           \
        (item)->link.slot = (list)->end;    \
        *(list)->end = (item);              \
        (list)->end = &(item)->link.next;   \
    } while (0)

#define TAILQ_REMOVE(list, item, link)       \
    do {                                     \
        if (!(item)->link.next)              \
            (list)->end = (item)->link.slot; \
        LIST_REMOVE(item, link);             \
    } while (0)

#define TAILQ_CONCAT(list, other, link)              \
    do {                                             \
        if ((other)->first) {                        \
            (other)->first->link.slot = (list)->end; \
            *(list)->end = (other)->first;           \
            (list)->end = (other)->end;              \
            TAILQ_INIT(other);                       \
        }                                            \
    } while (0)

/* These would only save a pointer in each item. */
#define STAILQ_HEAD TAILQ_HEAD
#define STAILQ_ENTRY TAILQ_ENTRY
#define STAILQ_INIT TAILQ_INIT
#define STAILQ_FIRST TAILQ_FIRST
#define STAILQ_EMPTY TAILQ_EMPTY
#define STAILQ_INSERT_TAIL TAILQ_INSERT_TAIL
#define STAILQ_REMOVE_HEAD(list, link)                   \
    do {                                                 \
        __typeof__((list)->first) head_ = (list)->first; \
        TAILQ_REMOVE(list, head_, link);                 \
    } while (0)
