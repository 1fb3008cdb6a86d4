//! Exact fractions. Nearly all of them fit two words, and those cost no allocation.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};
use spine_core::Decimal;

/// In lowest terms, and small if it can be, so that equal numbers are equal values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Rational {
    /// The denominator is positive, and the numerator is not `i64::MIN`.
    Small(i64, i64),
    Big(Box<BigRational>),
}

use Rational::{Big, Small};

impl Rational {
    pub const ZERO: Self = Small(0, 1);
    pub const ONE: Self = Small(1, 1);
    pub const HALF: Self = Small(1, 2);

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
        Big(Box::new(BigRational::new_raw(numerator.into(), denominator.into())))
    }

    fn of_big(value: BigRational) -> Self {
        match (value.numer().to_i64(), value.denom().to_i64()) {
            (Some(numerator), Some(denominator)) if numerator != i64::MIN => Small(numerator, denominator),
            _ => Big(Box::new(value)),
        }
    }

    fn big(&self) -> BigRational {
        match self {
            Small(numerator, denominator) => BigRational::new_raw((*numerator).into(), (*denominator).into()),
            Big(value) => (**value).clone(),
        }
    }

    pub fn power_of_ten(exponent: i32) -> Self {
        let size = match 10i64.checked_pow(exponent.unsigned_abs()) {
            Some(size) => Small(size, 1),
            None => Self::of_big(BigInt::from(10).pow(exponent.unsigned_abs()).into()),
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
            Big(value) => value.is_integer(),
        }
    }

    /// How it compares with zero.
    pub fn sign(&self) -> Ordering {
        match self {
            Small(numerator, _) => numerator.cmp(&0),
            Big(value) if value.is_negative() => Ordering::Less,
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
            Big(value) => Self::of_big(value.floor()),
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
        let (a, b) = (self.big(), other.big());
        Self::of_big(BigRational::new(a.numer().gcd(b.numer()), a.denom().lcm(b.denom())))
    }

    /// The decimal places that it takes, if a `Decimal` has that many.
    pub fn places(&self) -> Option<u32> {
        let denominator = match self {
            Small(_, denominator) => i128::from(*denominator),
            Big(value) => value.denom().to_i128()?,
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
            Big(units) => units.numer().to_i128()?,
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
            Big(value) => Rational::of_big(-&**value),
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
            _ => Rational::of_big(self.big() + other.big()),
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
            _ => Rational::of_big(self.big() * other.big()),
        }
    }
}

/// The divisor must not be zero.
impl Div for &Rational {
    type Output = Rational;

    fn div(self, other: Self) -> Rational {
        match (self, other) {
            (only, Small(1, 1)) => only.clone(),
            (&Small(a, b), &Small(c, d)) if c != 0 => Rational::reduced(a as i128 * d as i128, b as i128 * c as i128),
            _ => Rational::of_big(self.big() / other.big()),
        }
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Small(a, b), Small(c, d)) if b == d => a.cmp(c),
            (&Small(a, b), &Small(c, d)) => (a as i128 * d as i128).cmp(&(c as i128 * b as i128)),
            _ => {
                let (a, b) = (self.big(), other.big());
                (a.numer() * b.denom()).cmp(&(b.numer() * a.denom()))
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
        write!(f, "{}", self.big())
    }
}
