// The lock was never created, and a message to nil locks nothing.
// expect: use-after-release
// allow: data-race over-release leak
#import "../Support.h"

@interface Session : NSObject
@property (nonatomic, strong) Token *token;
@end

@implementation Session {
    Token *_token;
    NSLock *_lock;
}
- (Token *)token {
    [_lock lock];
    Token *token = _token;
    [_lock unlock];
    return token;
}
- (void)setToken:(Token *)token {
    [_lock lock];
    _token = token;
    [_lock unlock];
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
