// @synchronized on nil locks nothing.
// expect: use-after-release
// allow: data-race over-release leak
#import "../Support.h"

@interface Session : NSObject
@property (nonatomic, strong) Token *token;
@end

@implementation Session {
    Token *_token;
    id _guard;
}
- (Token *)token {
    @synchronized (_guard) {
        return _token;
    }
}
- (void)setToken:(Token *)token {
    @synchronized (_guard) {
        _token = token;
    }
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
