//! Decimal arithmetic that neither rounds nor overflows, so that a total does not depend on the order of its terms.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub};

use num_bigint::BigInt;
use spine_core::Decimal;

/// A number of any length: `units`, divided by ten to the power of `places`.
#[derive(Clone, Debug)]
pub struct Exact(Digits);

#[derive(Clone, Debug)]
enum Digits {
    Small { units: i128, places: u32 },
    Large { units: Box<BigInt>, places: u32 },
}

fn ten_to(power: u32) -> BigInt {
    BigInt::from(10).pow(power)
}

impl Exact {
    pub const ZERO: Self = Self::whole(0);
    pub const ONE: Self = Self::whole(1);

    pub const fn whole(units: i128) -> Self {
        Self(Digits::Small { units, places: 0 })
    }

    pub fn power_of_ten(power: i32) -> Self {
        Self::new(ten_to(power.max(0).unsigned_abs()), power.min(0).unsigned_abs())
    }

    fn new(units: BigInt, places: u32) -> Self {
        Self(match i128::try_from(&units) {
            Ok(units) => Digits::Small { units, places },
            Err(_) => Digits::Large { units: Box::new(units), places },
        })
    }

    fn places(&self) -> u32 {
        let (Digits::Small { places, .. } | Digits::Large { places, .. }) = self.0;
        places
    }

    /// `places` is no less than its own.
    fn units_at(&self, places: u32) -> BigInt {
        let factor = ten_to(places - self.places());
        match &self.0 {
            Digits::Small { units, .. } => factor * *units,
            Digits::Large { units, .. } => factor * &**units,
        }
    }

    /// Both at the same places, if machine words hold them.
    fn small_pair(&self, other: &Self) -> Option<(i128, i128, u32)> {
        let (&Digits::Small { units: ours, places }, &Digits::Small { units: theirs, places: their_places }) =
            (&self.0, &other.0)
        else {
            return None;
        };
        Some(match places.cmp(&their_places) {
            Ordering::Equal => (ours, theirs, places),
            Ordering::Less => (ours.checked_mul(10i128.checked_pow(their_places - places)?)?, theirs, their_places),
            Ordering::Greater => (ours, theirs.checked_mul(10i128.checked_pow(places - their_places)?)?, places),
        })
    }

    fn large_pair(&self, other: &Self) -> (BigInt, BigInt, u32) {
        let places = self.places().max(other.places());
        (self.units_at(places), other.units_at(places), places)
    }

    /// How it compares with zero.
    pub fn sign(&self) -> Ordering {
        match &self.0 {
            Digits::Small { units, .. } => units.cmp(&0),
            Digits::Large { units, .. } => (**units).cmp(&BigInt::ZERO),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.sign().is_eq()
    }

    pub fn negated(&self) -> Self {
        &Self::ZERO - self
    }

    pub fn abs(&self) -> Self {
        if self.sign().is_lt() { self.negated() } else { self.clone() }
    }

    /// The least power of ten that is above its size: 3 for 250, and -1 for 0.025.
    pub fn magnitude(&self) -> i32 {
        let length = match &self.0 {
            Digits::Small { units: 0, .. } => return 0,
            Digits::Small { units, .. } => units.unsigned_abs().ilog10() as usize + 1,
            Digits::Large { units, .. } => units.magnitude().to_string().len(),
        };
        length as i32 - self.places() as i32
    }

    /// Its first `significant` digits, and then zeros.
    pub fn cut(&self, significant: u32) -> Self {
        let dropped = (self.magnitude() + self.places() as i32 - significant as i32).max(0).unsigned_abs();
        match self.0 {
            Digits::Small { units, places } => {
                Self(Digits::Small { units: units - units % 10i128.pow(dropped), places })
            }
            Digits::Large { .. } => self.cut_to(&Self::power_of_ten(self.magnitude() - significant as i32)),
        }
    }

    /// The next multiple of `step` on the way to zero, or itself if it is one.
    pub fn cut_to(&self, step: &Self) -> Self {
        let (units, step_units, _) = self.large_pair(step);
        &Self::new(units / step_units, 0) * step
    }

    /// The quotient to so many decimal places, with halves rounded away from zero. `divisor` is positive.
    pub fn divided(&self, divisor: &Self, places: u32) -> Self {
        let (units, divisor, _) = self.large_pair(divisor);
        let half = if self.sign().is_lt() { -&divisor } else { divisor.clone() };
        Self::new((units * ten_to(places) * 2 + half) / (divisor * 2), places)
    }

    /// The quotient to at least so many significant digits. `None` unless `divisor` is positive.
    pub fn ratio(&self, divisor: &Self, significant: i32) -> Option<Self> {
        let places = (significant - self.magnitude() + divisor.magnitude()).max(0).unsigned_abs();
        divisor.sign().is_gt().then(|| self.divided(divisor, places))
    }

    /// For reading: two decimal places, or three significant digits if that is more.
    pub fn rounded(&self) -> Self {
        self.divided(&Self::ONE, (3 - self.magnitude()).max(2).unsigned_abs())
    }
}

impl Default for Exact {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<Decimal> for Exact {
    fn from(number: Decimal) -> Self {
        Self(Digits::Small { units: number.mantissa(), places: number.scale() })
    }
}

impl Add for &Exact {
    type Output = Exact;

    fn add(self, other: Self) -> Exact {
        if let Some((ours, theirs, places)) = self.small_pair(other)
            && let Some(units) = ours.checked_add(theirs)
        {
            return Exact(Digits::Small { units, places });
        }
        let (ours, theirs, places) = self.large_pair(other);
        Exact::new(ours + theirs, places)
    }
}

impl AddAssign<&Self> for Exact {
    fn add_assign(&mut self, other: &Self) {
        *self = &*self + other;
    }
}

impl Sub for &Exact {
    type Output = Exact;

    fn sub(self, other: Self) -> Exact {
        if let Some((ours, theirs, places)) = self.small_pair(other)
            && let Some(units) = ours.checked_sub(theirs)
        {
            return Exact(Digits::Small { units, places });
        }
        let (ours, theirs, places) = self.large_pair(other);
        Exact::new(ours - theirs, places)
    }
}

impl Mul for &Exact {
    type Output = Exact;

    fn mul(self, other: Self) -> Exact {
        let places = self.places() + other.places();
        if let (Digits::Small { units: ours, .. }, Digits::Small { units: theirs, .. }) = (&self.0, &other.0)
            && let Some(units) = ours.checked_mul(*theirs)
        {
            return Exact(Digits::Small { units, places });
        }
        Exact::new(self.units_at(self.places()) * other.units_at(other.places()), places)
    }
}

impl Ord for Exact {
    fn cmp(&self, other: &Self) -> Ordering {
        if let Some((ours, theirs, _)) = self.small_pair(other) {
            return ours.cmp(&theirs);
        }
        let (ours, theirs, _) = self.large_pair(other);
        ours.cmp(&theirs)
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Exact {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Exact {}

/// A JSON number, with no exponent and no trailing zeros. With `{:+}`, a positive one has its sign.
impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = self.places() as usize;
        let digits = format!("{:0>1$}", self.units_at(self.places()).magnitude().to_string(), places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        let sign = match self.sign() {
            Ordering::Less => "-",
            Ordering::Greater if f.sign_plus() => "+",
            _ => "",
        };
        match fraction.trim_end_matches('0') {
            "" => write!(f, "{sign}{whole}"),
            fraction => write!(f, "{sign}{whole}.{fraction}"),
        }
    }
}
