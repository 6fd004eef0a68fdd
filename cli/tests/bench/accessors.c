/* Accessors to lay over GCC's libobjc, correct unless one of these is defined:
   LEAK, OVER_RELEASE, TEAR, HANG. */

#include <pthread.h>
#include <stddef.h>
#include <string.h>

typedef void *id;
typedef id (*Method)(id, void *, void *);
void *sel_registerName(const char *);
Method objc_msg_lookup(id, void *);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static id send(id object, const char *name) {
    void *selector = sel_registerName(name);
    return object ? objc_msg_lookup(object, selector)(object, selector, NULL) : NULL;
}

id objc_getProperty(char *self, void *cmd, ptrdiff_t offset, char atomic) {
    pthread_mutex_lock(&mutex);
    id value = send(*(id *)(self + offset), "retain");
#ifndef HANG
    pthread_mutex_unlock(&mutex);
#endif
    return send(value, "autorelease");
}

void objc_setProperty(char *self, void *cmd, ptrdiff_t offset, id value, char atomic, char copy) {
    id owned = send(value, copy ? "copyWithZone:" : "retain");
    pthread_mutex_lock(&mutex);
    id old = *(id *)(self + offset);
    *(id *)(self + offset) = owned;
    pthread_mutex_unlock(&mutex);
#ifndef LEAK
    send(old, "release");
#endif
#ifdef OVER_RELEASE
    send(old, "release");
#endif
}

void objc_getPropertyStruct(void *to, const void *from, ptrdiff_t size, char atomic, char strong) {
    pthread_mutex_lock(&mutex);
    memmove(to, from, size);
    pthread_mutex_unlock(&mutex);
}

void objc_setPropertyStruct(void *to, const void *from, ptrdiff_t size, char atomic, char strong) {
#ifdef TEAR
    size /= 2;
#endif
    pthread_mutex_lock(&mutex);
    memmove(to, from, size);
    pthread_mutex_unlock(&mutex);
}
