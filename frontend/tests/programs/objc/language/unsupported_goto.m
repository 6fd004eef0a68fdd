// A run that reaches a construct outside the subset says where.
// error: 7: cannot run `goto out;`
#import <Foundation/Foundation.h>

int main(void) {
    NSLog(@"start");
    goto out;
out:
    return 0;
}
