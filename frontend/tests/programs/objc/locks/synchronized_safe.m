// Both accessors synchronize on a private object.
// expect: safe
#import "../Support.h"

@interface Session : NSObject
@property (nonatomic, strong) Token *token;
@end

@implementation Session {
    Token *_token;
    id _guard;
}
- (instancetype)init {
    if ((self = [super init])) {
        _guard = [[NSObject alloc] init];
    }
    return self;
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
