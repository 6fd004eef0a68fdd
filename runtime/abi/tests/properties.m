// Uses every kind of synthesized accessor, and prints what a runtime must agree on.

#import <Foundation/Foundation.h>
#include <pthread.h>
#include <stdio.h>

enum { Threads = 4, Rounds = 20000 };

static long liveTokens;

@interface Token : NSObject
@end

@implementation Token
- (id)init {
  __atomic_add_fetch(&liveTokens, 1, __ATOMIC_RELAXED);
  return [super init];
}
- (id)copyWithZone:(NSZone *)zone {
  [NSException raise:@"Uncopyable" format:@"a token has no copy"];
  return nil;
}
- (void)dealloc {
  __atomic_sub_fetch(&liveTokens, 1, __ATOMIC_RELAXED);
  [super dealloc];
}
@end

@interface Session : NSObject {
  Token *token;
  Token *cached;
  id name;
  id label;
  NSRect frame;
}
@property(retain) Token *token;
@property(nonatomic, retain) Token *cached;
@property(copy) id name;
@property(nonatomic, copy) id label;
@property NSRect frame;
@end

@implementation Session
@synthesize token, cached, name, label, frame;
- (void)dealloc {
  self.token = nil;
  self.cached = nil;
  self.name = nil;
  self.label = nil;
  [super dealloc];
}
@end

static void *race(void *argument) {
  Session *session = argument;
  long torn = 0;
  GSRegisterCurrentThread();
  for (int round = 0; round < Rounds; round++) {
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    session.token = [[Token new] autorelease];
    [session.token hash];
    session.frame = NSMakeRect(round, round, round, round);
    NSRect frame = session.frame;
    torn += frame.origin.x != frame.size.height;
    [pool drain];
  }
  GSUnregisterCurrentThread();
  return (void *)torn;
}

int main(void) {
  NSAutoreleasePool *pool = [NSAutoreleasePool new];
  Session *session = [Session new];

  NSMutableString *text = [NSMutableString stringWithString:@"before"];
  session.name = text;
  session.label = text;
  [text setString:@"after"];
  printf("copies: %s %s\n", [session.name UTF8String], [session.label UTF8String]);

  Token *token = [Token new];
  session.token = token;
  session.token = token;
  session.cached = token;
  printf("owners: %d\n", (int)[token retainCount]);
  [token release];

  @try {
    session.name = token;
  } @catch (NSException *exception) {
    printf("caught: %s, name: %s\n", [[exception name] UTF8String], [session.name UTF8String]);
  }

  pthread_t threads[Threads];
  long torn = 0;
  for (int i = 0; i < Threads; i++) pthread_create(&threads[i], NULL, race, session);
  for (int i = 0; i < Threads; i++) {
    void *count;
    pthread_join(threads[i], &count);
    torn += (long)count;
  }
  [session release];
  [pool drain];
  printf("torn: %ld, leaked: %ld\n", torn, liveTokens);
  return 0;
}
