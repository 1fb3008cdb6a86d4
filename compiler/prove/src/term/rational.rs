//! Exact fractions. Nearly all of them fit two words, and those cost no allocation.

use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};
use spine_core::Decimal;

/// In lowest terms, and small if it can be, so that equal numbers are equal values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Rational {
    /// The denominator is positive, and the numerator is not `i64::MIN`.
    Small(i64, i64),
    /// The denominator is positive.
    Big(Box<(BigInt, BigInt)>),
}

use Rational::{Big, Small};

/// What one operation on long integers costs, in the steps of a search.
const LONG_OPERATION: usize = 8;

thread_local! {
    /// Only the operators know how long their numbers are, and they cannot be handed a budget.
    static UNPAID_STEPS: Cell<usize> = const { Cell::new(0) };
}

fn charge(operations: usize, longest: &BigInt) {
    let words = longest.bits() as usize / 64;
    UNPAID_STEPS.set(UNPAID_STEPS.get() + operations * (LONG_OPERATION + words));
}

impl Rational {
    pub const ZERO: Self = Small(0, 1);
    pub const ONE: Self = Small(1, 1);
    pub const HALF: Self = Small(1, 2);

    /// The steps that long fractions have taken on this thread since it was last called. They can be most of a search's time.
    pub fn take_unpaid_steps() -> usize {
        UNPAID_STEPS.take()
    }

    /// The denominator must not be zero.
    fn reduced(numerator: i128, denominator: i128) -> Self {
        let divisor = common_divisor(numerator.unsigned_abs(), denominator.unsigned_abs()) as i128;
        let divisor = if denominator < 0 { -divisor } else { divisor };
        let (numerator, denominator) =
            if divisor == 1 { (numerator, denominator) } else { (numerator / divisor, denominator / divisor) };
        const MOST: i128 = i64::MAX as i128;
        if (-MOST..=MOST).contains(&numerator) && denominator <= MOST {
            return Small(numerator as i64, denominator as i64);
        }
        Big(Box::new((numerator.into(), denominator.into())))
    }

    /// The same, of any length.
    fn reduced_big(numerator: BigInt, denominator: BigInt) -> Self {
        charge(4, &numerator);
        if let Some((numerator, denominator)) = narrowed(&numerator).zip(narrowed(&denominator)) {
            return Self::reduced(numerator, denominator);
        }
        let divisor = common_big_divisor(numerator.abs(), denominator.abs()) * denominator.signum();
        if divisor.is_one() {
            return Big(Box::new((numerator, denominator)));
        }
        Self::reduced_big(numerator / &divisor, denominator / &divisor)
    }

    /// The numerator, and the denominator.
    fn big(&self) -> Cow<'_, (BigInt, BigInt)> {
        match self {
            Small(numerator, denominator) => Cow::Owned(((*numerator).into(), (*denominator).into())),
            Big(parts) => Cow::Borrowed(parts),
        }
    }

    pub fn power_of_ten(exponent: i32) -> Self {
        let size = match 10i128.checked_pow(exponent.unsigned_abs()) {
            Some(size) => Self::reduced(size, 1),
            None => Self::reduced_big(BigInt::from(10).pow(exponent.unsigned_abs()), BigInt::one()),
        };
        if exponent < 0 { &Self::ONE / &size } else { size }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Small(0, _))
    }

    pub fn is_big(&self) -> bool {
        matches!(self, Big(_))
    }

    pub fn is_integer(&self) -> bool {
        match self {
            Small(_, denominator) => *denominator == 1,
            Big(parts) => parts.1.is_one(),
        }
    }

    /// How it compares with zero.
    pub fn sign(&self) -> Ordering {
        match self {
            Small(numerator, _) => numerator.cmp(&0),
            Big(parts) if parts.0.is_negative() => Ordering::Less,
            Big(_) => Ordering::Greater,
        }
    }

    pub fn is_negative(&self) -> bool {
        self.sign().is_lt()
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    pub fn floor(&self) -> Self {
        match self {
            Small(numerator, denominator) => Small(numerator.div_euclid(*denominator), 1),
            Big(parts) => Self::reduced_big(parts.0.div_floor(&parts.1), BigInt::one()),
        }
    }

    pub fn ceiling(&self) -> Self {
        -&(-self).floor()
    }

    /// The greatest multiple of a positive step that is not above it.
    pub fn down_to(&self, step: &Self) -> Self {
        &(self / step).floor() * step
    }

    pub fn up_to(&self, step: &Self) -> Self {
        &(self / step).ceiling() * step
    }

    /// The multiple of a positive step that is nearest. A half goes to the even one.
    pub fn nearest(&self, step: &Self) -> Self {
        let lifted = &(self / step) + &Self::HALF;
        let count = lifted.floor();
        let is_odd_half = lifted.is_integer() && !(&count * &Self::HALF).is_integer();
        &if is_odd_half { &count - &Self::ONE } else { count } * step
    }

    pub fn is_multiple_of(&self, step: &Self) -> bool {
        (self / step).is_integer()
    }

    /// The greatest number of which both are whole multiples. Zero is a multiple of anything.
    pub fn common_step(&self, other: &Self) -> Self {
        if let (&Small(a, b), &Small(c, d)) = (self, other) {
            let [a, b, c, d] = [a, b, c, d].map(|part| u128::from(part.unsigned_abs()));
            return Self::reduced(common_divisor(a * d, c * b) as i128, (b * d) as i128);
        }
        let ((a, b), (c, d)) = (&*self.big(), &*other.big());
        Self::reduced_big(common_big_divisor((a * d).abs(), (c * b).abs()), b * d)
    }

    /// The decimal places that it takes, if a `Decimal` has that many.
    pub fn places(&self) -> Option<u32> {
        let denominator = match self {
            Small(_, denominator) => i128::from(*denominator),
            Big(parts) => parts.1.to_i128()?,
        };
        (0..=Decimal::MAX_SCALE).find(|&places| 10i128.pow(places) % denominator == 0)
    }

    pub fn to_integer(&self) -> Option<i64> {
        if let Small(value, 1) = self { Some(*value) } else { None }
    }

    /// `None` unless it is exactly a `Decimal`.
    pub fn to_decimal(&self) -> Option<Decimal> {
        let places = self.places()?;
        let units = match self * &Self::power_of_ten(places as i32) {
            Small(units, _) => units.into(),
            Big(parts) => parts.0.to_i128()?,
        };
        Decimal::try_from_i128_with_scale(units, places).ok()
    }
}

fn common_divisor(mut a: u128, mut b: u128) -> u128 {
    // Dividing two words is many times slower than dividing one.
    while (a | b) >> 64 != 0 && b != 0 {
        (a, b) = (b, a % b);
    }
    if b == 0 {
        return a;
    }
    let (mut a, mut b) = (a as u64, b as u64);
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a.into()
}

/// By Euclid's method. That of `num-integer` shifts one bit at a time, and is many times slower at these lengths.
fn common_big_divisor(mut a: BigInt, mut b: BigInt) -> BigInt {
    while !b.is_zero() {
        if let Some((a, b)) = a.to_u128().zip(b.to_u128()) {
            return common_divisor(a, b).into();
        }
        charge(1, &a);
        a %= &b;
        std::mem::swap(&mut a, &mut b);
    }
    a
}

/// `i128::MIN` is left out, since it has no opposite.
fn narrowed(number: &BigInt) -> Option<i128> {
    number.to_i128().filter(|number| *number != i128::MIN)
}

impl From<i64> for Rational {
    fn from(value: i64) -> Self {
        if value == i64::MIN { Self::reduced(value.into(), 1) } else { Small(value, 1) }
    }
}

impl From<Decimal> for Rational {
    fn from(value: Decimal) -> Self {
        Self::reduced(value.mantissa(), 10i128.pow(value.scale()))
    }
}

impl Neg for &Rational {
    type Output = Rational;

    fn neg(self) -> Rational {
        match self {
            Small(numerator, denominator) => Small(-numerator, *denominator),
            Big(parts) => Big(Box::new((-&parts.0, parts.1.clone()))),
        }
    }
}

impl Add for &Rational {
    type Output = Rational;

    fn add(self, other: Self) -> Rational {
        match (self, other) {
            (only, Small(0, _)) | (Small(0, _), only) => only.clone(),
            (&Small(a, b), &Small(c, d)) if b == d => Rational::reduced(a as i128 + c as i128, b as i128),
            (&Small(a, b), &Small(c, d)) => {
                Rational::reduced(a as i128 * d as i128 + c as i128 * b as i128, b as i128 * d as i128)
            }
            _ => {
                let ((a, b), (c, d)) = (&*self.big(), &*other.big());
                if b == d {
                    Rational::reduced_big(a + c, b.clone())
                } else {
                    Rational::reduced_big(a * d + c * b, b * d)
                }
            }
        }
    }
}

impl Sub for &Rational {
    type Output = Rational;

    fn sub(self, other: Self) -> Rational {
        self + &-other
    }
}

impl Mul for &Rational {
    type Output = Rational;

    fn mul(self, other: Self) -> Rational {
        match (self, other) {
            (Small(0, _), _) | (_, Small(0, _)) => Rational::ZERO,
            (only, Small(1, 1)) | (Small(1, 1), only) => only.clone(),
            (only, Small(-1, 1)) | (Small(-1, 1), only) => -only,
            (&Small(a, b), &Small(c, d)) => Rational::reduced(a as i128 * c as i128, b as i128 * d as i128),
            _ => {
                let ((a, b), (c, d)) = (&*self.big(), &*other.big());
                Rational::reduced_big(a * c, b * d)
            }
        }
    }
}

/// The divisor must not be zero.
impl Div for &Rational {
    type Output = Rational;

    fn div(self, other: Self) -> Rational {
        match (self, other) {
            (only, Small(1, 1)) => only.clone(),
            (_, Small(0, _)) => unreachable!("callers test a divisor for zero"),
            (&Small(a, b), &Small(c, d)) => Rational::reduced(a as i128 * d as i128, b as i128 * c as i128),
            _ => {
                let ((a, b), (c, d)) = (&*self.big(), &*other.big());
                Rational::reduced_big(a * d, b * c)
            }
        }
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Small(a, b), Small(c, d)) if b == d => a.cmp(c),
            (&Small(a, b), &Small(c, d)) => (a as i128 * d as i128).cmp(&(c as i128 * b as i128)),
            _ => {
                let ((a, b), (c, d)) = (&*self.big(), &*other.big());
                charge(2, a);
                (a * d).cmp(&(c * b))
            }
        }
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// As `n` or `n/d`.
impl fmt::Debug for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (numerator, denominator) = &*self.big();
        if denominator.is_one() { write!(f, "{numerator}") } else { write!(f, "{numerator}/{denominator}") }
    }
}
