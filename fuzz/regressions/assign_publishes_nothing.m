// An atomic `assign` property does not order its object's making before its use. The generator's
// hazards once allowed only for the object being dead.
// expect: data-race
#pragma locktwo version 1
#import <Foundation/Foundation.h>

@interface Token : NSObject
@property (nonatomic) long number;
@end
@implementation Token
@end

@interface Host : NSObject
@property (atomic, assign) Token *a;
@end
@implementation Host
@end

static Host *host;
static Token *kept;
static long seen;

int main(void) {
    host = [Host new];
    dispatch_queue_t queue = dispatch_get_global_queue(0, 0);
    dispatch_group_t group = dispatch_group_create();
    dispatch_group_async(group, queue, ^{
        kept = [Token new];
        kept.number = 1;
        host.a = kept;
    });
    dispatch_group_async(group, queue, ^{
        seen = host.a.number;
    });
    dispatch_group_wait(group, DISPATCH_TIME_FOREVER);
    return 0;
}
