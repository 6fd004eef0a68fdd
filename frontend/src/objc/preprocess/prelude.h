// What the system's headers define, for 64-bit iOS or, with -D TARGET_OS_OSX, macOS.
// Every line is a #define.

#define __LOCKTWO__ 1
#define __OBJC__ 1
#define __OBJC2__ 1
#define __APPLE__ 1
#define __MACH__ 1
#define __clang__ 1
#define __GNUC__ 4
#define __BLOCKS__ 1
#define __LP64__ 1
#define __has_feature __has_feature
#define __has_include __has_include
#define __has_attribute __has_attribute
#define TARGET_OS_MAC 1
#define TARGET_OS_OSX 0
#define TARGET_OS_IPHONE (!TARGET_OS_OSX)
#define TARGET_OS_IOS (!TARGET_OS_OSX)
#define __IPHONE_OS_VERSION_MIN_REQUIRED 150000
#define __IPHONE_OS_VERSION_MAX_ALLOWED 180000
#define OS_OBJECT_USE_OBJC 1

// Declarations
#define NS_ENUM(type, ...) enum __VA_ARGS__ : type
#define NS_OPTIONS NS_ENUM
#define NS_CLOSED_ENUM NS_ENUM
#define CF_ENUM NS_ENUM
#define CF_OPTIONS NS_ENUM
#define NS_ERROR_ENUM(domain, ...) enum __VA_ARGS__ : NSInteger
#define NS_INLINE static inline
#define CG_INLINE static inline
#define _Static_assert(...)
#define static_assert(...)
#define IBAction void
#define __typeof typeof
#define __typeof__ typeof

// The usual spelling of the weak-strong dance, from libextobjc and its descendants
#define weakify(name) autoreleasepool {} __weak typeof(name) name##_weak_ = name;
#define strongify(name) autoreleasepool {} __strong typeof(name) name = name##_weak_;

// Constants
#define YES 1
#define NO 0
#define TRUE 1
#define FALSE 0
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define INT_MAX 2147483647
#define INT_MIN (-2147483648)
#define INT32_MAX INT_MAX
#define UINT_MAX 4294967295
#define UINT32_MAX UINT_MAX
#define LONG_MAX 9223372036854775807
#define LONG_MIN (-LONG_MAX - 1)
#define INT64_MAX LONG_MAX
#define NSIntegerMax LONG_MAX
#define NSIntegerMin LONG_MIN
#define NSUIntegerMax (-1)
#define ULONG_MAX (-1)
#define UINT64_MAX (-1)
#define NSNotFound LONG_MAX
#define DBL_MAX 1.7976931348623157e308
#define CGFLOAT_MAX DBL_MAX
#define FLT_MAX 3.4028234663852886e38
#define MAXFLOAT FLT_MAX
#define M_PI 3.141592653589793
#define NSOrderedAscending (-1)
#define NSOrderedSame 0
#define NSOrderedDescending 1
#define NSASCIIStringEncoding 1
#define NSUTF8StringEncoding 4
#define NSEnumerationConcurrent 1
#define NSEnumerationReverse 2
#define OBJC_ASSOCIATION_ASSIGN 0
#define OBJC_ASSOCIATION_RETAIN_NONATOMIC 1
#define OBJC_ASSOCIATION_COPY_NONATOMIC 3
#define OBJC_ASSOCIATION_RETAIN 01401
#define OBJC_ASSOCIATION_COPY 01403
#define kCFAllocatorDefault NULL

// Threads
#define NSEC_PER_SEC 1000000000
#define NSEC_PER_MSEC 1000000
#define NSEC_PER_USEC 1000
#define USEC_PER_SEC 1000000
#define DISPATCH_TIME_NOW 0
#define DISPATCH_TIME_FOREVER (-1)
#define DISPATCH_QUEUE_SERIAL NULL
#define DISPATCH_QUEUE_SERIAL_WITH_AUTORELEASE_POOL NULL
#define DISPATCH_QUEUE_CONCURRENT 1
#define DISPATCH_QUEUE_CONCURRENT_WITH_AUTORELEASE_POOL 1
#define DISPATCH_APPLY_AUTO dispatch_get_global_queue(0, 0)
#define DISPATCH_QUEUE_PRIORITY_HIGH 2
#define DISPATCH_QUEUE_PRIORITY_DEFAULT 0
#define DISPATCH_QUEUE_PRIORITY_LOW (-2)
#define DISPATCH_QUEUE_PRIORITY_BACKGROUND (-32768)
#define QOS_CLASS_USER_INTERACTIVE 0x21
#define QOS_CLASS_USER_INITIATED 0x19
#define QOS_CLASS_DEFAULT 0x15
#define QOS_CLASS_UTILITY 0x11
#define QOS_CLASS_BACKGROUND 0x09
#define QOS_CLASS_UNSPECIFIED 0
#define dispatch_queue_attr_make_with_qos_class(attributes, class, priority) (attributes)
#define OS_UNFAIR_LOCK_INIT 0
#define OS_SPINLOCK_INIT 0
#define PTHREAD_MUTEX_INITIALIZER 0
#define PTHREAD_RWLOCK_INITIALIZER 0
#define PTHREAD_COND_INITIALIZER 0
#define PTHREAD_ONCE_INIT 0
#define PTHREAD_RECURSIVE_MUTEX_INITIALIZER 1
#define PTHREAD_MUTEX_NORMAL 0
#define PTHREAD_MUTEX_DEFAULT 0
#define PTHREAD_MUTEX_RECURSIVE 1
#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_FLAG_INIT 0
#define memory_order_relaxed 0
#define memory_order_consume 1
#define memory_order_acquire 2
#define memory_order_release 3
#define memory_order_acq_rel 4
#define memory_order_seq_cst 5

// Small functions
#define __builtin_expect(value, expected) (value)
#define __builtin_available(...) 1
#define NSLocalizedString(key, comment) (key)
#define MIN(a, b) ({ __auto_type a$ = (a); __auto_type b$ = (b); a$ < b$ ? a$ : b$; })
#define MAX(a, b) ({ __auto_type c$ = (a); __auto_type d$ = (b); c$ < d$ ? d$ : c$; })
#define ABS(a) ({ __auto_type e$ = (a); e$ < 0 ? -e$ : e$; })
#define abs(a) ABS(a)
#define labs(a) ABS(a)
#define fabs(a) ABS(a)
#define fabsf(a) ABS(a)
#define Block_copy(block) [(block) copy]
#define Block_release(block) [(block) release]

// Assertions of XCTest
#define XCTAssert(condition, ...) assert(condition)
#define XCTAssertTrue(condition, ...) assert(condition)
#define XCTAssertFalse(condition, ...) assert(!(condition))
#define XCTAssertNil(object, ...) assert((object) == nil)
#define XCTAssertNotNil(object, ...) assert((object) != nil)
#define XCTAssertEqual(a, b, ...) assert((a) == (b))

// Geometry and ranges
#define CGPointMake(x, y) ((CGPoint){x, y})
#define CGSizeMake(width, height) ((CGSize){width, height})
#define CGVectorMake(dx, dy) ((CGVector){dx, dy})
#define CGRectMake(x, y, width, height) ((CGRect){{x, y}, {width, height}})
#define NSMakePoint(x, y) CGPointMake(x, y)
#define NSMakeSize(width, height) CGSizeMake(width, height)
#define NSMakeRect(x, y, width, height) CGRectMake(x, y, width, height)
#define NSMakeRange(location, length) ((NSRange){location, length})
#define UIEdgeInsetsMake(top, left, bottom, right) ((UIEdgeInsets){top, left, bottom, right})
#define NSEdgeInsetsMake(top, left, bottom, right) ((UIEdgeInsets){top, left, bottom, right})
#define UIOffsetMake(horizontal, vertical) ((UIOffset){horizontal, vertical})
#define CLLocationCoordinate2DMake(north, east) ((CLLocationCoordinate2D){north, east})
#define CGAffineTransformMake(...) ((CGAffineTransform){__VA_ARGS__})
#define CGAffineTransformMakeScale(x, y) CGAffineTransformMake(x, 0, 0, y, 0, 0)
#define CGAffineTransformMakeTranslation(x, y) CGAffineTransformMake(1, 0, 0, 1, x, y)
#define CGAffineTransformIdentity CGAffineTransformMakeScale(1, 1)
#define CMTimeMake(value, timescale) ((CMTime){value, timescale, 1, 0})
#define kCMTimeZero CMTimeMake(0, 1)
#define CGPointZero ((CGPoint){0})
#define CGSizeZero ((CGSize){0})
#define CGRectZero ((CGRect){0})
#define NSZeroPoint CGPointZero
#define NSZeroSize CGSizeZero
#define NSZeroRect CGRectZero
#define UIEdgeInsetsZero ((UIEdgeInsets){0})
#define CGRectGetMinX(rect) (rect).origin.x
#define CGRectGetMinY(rect) (rect).origin.y
#define CGRectGetWidth(rect) (rect).size.width
#define CGRectGetHeight(rect) (rect).size.height
#define CGRectGetMidX(rect) ({ CGRect r$ = (rect); r$.origin.x + r$.size.width / 2; })
#define CGRectGetMidY(rect) ({ CGRect r$ = (rect); r$.origin.y + r$.size.height / 2; })
#define CGRectGetMaxX(rect) ({ CGRect r$ = (rect); r$.origin.x + r$.size.width; })
#define CGRectGetMaxY(rect) ({ CGRect r$ = (rect); r$.origin.y + r$.size.height; })
#define CGRectIsEmpty(rect) ({ CGRect r$ = (rect); r$.size.width == 0 || r$.size.height == 0; })
#define CGRectOffset(rect, dx, dy) ({ CGRect o$ = (rect); o$.origin.x += (dx); o$.origin.y += (dy); o$; })
#define NSWidth(rect) CGRectGetWidth(rect)
#define NSHeight(rect) CGRectGetHeight(rect)
#define NSMaxRange(range) ({ NSRange r$ = (range); r$.location + r$.length; })
#define CGPointEqualToPoint(a, b) ({ CGPoint p$ = (a), q$ = (b); p$.x == q$.x && p$.y == q$.y; })
#define CGSizeEqualToSize(a, b) ({ CGSize s$ = (a), t$ = (b); s$.width == t$.width && s$.height == t$.height; })
#define CGRectEqualToRect(a, b) ({ CGRect u$ = (a), v$ = (b); CGPointEqualToPoint(u$.origin, v$.origin) && CGSizeEqualToSize(u$.size, v$.size); })
#define NSEqualPoints(a, b) CGPointEqualToPoint(a, b)
#define NSEqualSizes(a, b) CGSizeEqualToSize(a, b)
#define NSEqualRects(a, b) CGRectEqualToRect(a, b)
#define NSEqualRanges(a, b) ({ NSRange p$ = (a), q$ = (b); p$.location == q$.location && p$.length == q$.length; })
#define NSStringFromCGPoint(point) ({ CGPoint p$ = (point); [NSString stringWithFormat:@"{%g, %g}", p$.x, p$.y]; })
#define NSStringFromCGSize(size) ({ CGSize s$ = (size); [NSString stringWithFormat:@"{%g, %g}", s$.width, s$.height]; })
#define NSStringFromCGRect(rect) ({ CGRect r$ = (rect); [NSString stringWithFormat:@"{{%g, %g}, {%g, %g}}", r$.origin.x, r$.origin.y, r$.size.width, r$.size.height]; })
#define NSStringFromPoint(point) NSStringFromCGPoint(point)
#define NSStringFromSize(size) NSStringFromCGSize(size)
#define NSStringFromRect(rect) NSStringFromCGRect(rect)
#define NSStringFromRange(range) ({ NSRange r$ = (range); [NSString stringWithFormat:@"{%lu, %lu}", r$.location, r$.length]; })
