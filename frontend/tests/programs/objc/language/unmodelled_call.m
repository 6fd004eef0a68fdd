// A call that is not modelled keeps the verdict from being safe.
// expect: inconclusive
#import "../Support.h"

int main(void) {
    @autoreleasepool {
        NSUserDefaults *defaults = [NSUserDefaults standardUserDefaults];
        [defaults setObject:[Token new] forKey:@"token"];
    }
    return 0;
}
