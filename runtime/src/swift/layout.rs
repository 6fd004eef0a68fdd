//! How much space Swift gives to stored properties.

/// What `MemoryLayout` says of a type on a 64-bit target.
///
/// ```
/// use locktwo_runtime::swift::Layout;
///
/// let lazy_int = Layout::INT.optional();
/// assert_eq!((lazy_int.size(), lazy_int.stride(), lazy_int.alignment()), (9, 16, 8));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    size: usize,
    alignment: usize,
    /// Bit patterns that are no value of the type, each of which an optional can use for nil.
    spare_patterns: usize,
}

impl Layout {
    /// A struct with no stored property. A computed one adds nothing.
    pub const EMPTY: Self = Self { size: 0, alignment: 1, spare_patterns: 0 };
    /// `Bool`.
    pub const BOOL: Self = Self { size: 1, alignment: 1, spare_patterns: 254 };
    /// `Int`.
    pub const INT: Self = Self { size: 8, alignment: 8, spare_patterns: 0 };
    /// A class reference. No object lies in the first page, which spares at least its even addresses.
    pub const REFERENCE: Self = Self { size: 8, alignment: 8, spare_patterns: 2048 };

    /// An integer or a floating-point number of `bytes` bytes.
    pub const fn number(bytes: usize) -> Self {
        Self { size: bytes, alignment: bytes.next_power_of_two(), spare_patterns: 0 }
    }

    /// An enum with `count` cases and no payload, if one byte holds it.
    pub const fn cases(count: usize) -> Option<Self> {
        match count {
            0 | 1 => Some(Self::EMPTY),
            2..=256 => Some(Self { size: 1, alignment: 1, spare_patterns: 256 - count }),
            _ => None,
        }
    }

    /// The optional of this type, which is also how a `lazy` property of it is stored.
    pub const fn optional(self) -> Self {
        match self.spare_patterns.checked_sub(1) {
            Some(spare_patterns) => Self { spare_patterns, ..self },
            None => Self { size: self.size + 1, ..self },
        }
    }

    /// This struct with one more stored property, which may start in the last one's padding.
    pub fn with_stored(self, property: Self) -> Self {
        Self {
            size: self.size.next_multiple_of(property.alignment) + property.size,
            alignment: self.alignment.max(property.alignment),
            spare_patterns: self.spare_patterns.max(property.spare_patterns),
        }
    }

    /// The bytes that a value takes, without padding at the end.
    pub const fn size(self) -> usize {
        self.size
    }

    /// The distance between neighbours in an array, which is never zero.
    pub fn stride(self) -> usize {
        self.size.next_multiple_of(self.alignment).max(1)
    }

    /// What a value's address is a multiple of.
    pub const fn alignment(self) -> usize {
        self.alignment
    }
}
