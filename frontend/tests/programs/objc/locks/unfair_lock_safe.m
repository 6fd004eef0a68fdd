// Both accessors hold one os_unfair_lock.
// expect: safe
#import "../Support.h"
#import <os/lock.h>

@interface Session : NSObject
@property (nonatomic, strong) Token *token;
@end

@implementation Session {
    Token *_token;
    os_unfair_lock _lock;
}
- (instancetype)init {
    if ((self = [super init])) {
        _lock = OS_UNFAIR_LOCK_INIT;
    }
    return self;
}
- (Token *)token {
    os_unfair_lock_lock(&_lock);
    Token *token = _token;
    os_unfair_lock_unlock(&_lock);
    return token;
}
- (void)setToken:(Token *)token {
    os_unfair_lock_lock(&_lock);
    _token = token;
    os_unfair_lock_unlock(&_lock);
}
@end

int main(void) {
    @autoreleasepool {
        Session *session = [Session new];
        session.token = [Token new];
        concurrently(^{ session.token = [Token new]; }, ^{ [session.token use]; });
    }
    return 0;
}
