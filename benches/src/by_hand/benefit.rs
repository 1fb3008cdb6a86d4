//! The food benefit sample, for a household with no pay stub. It keeps no worksheet, only the result and its reasons.

use spine_dmn::samples::schemas::{
    HouseholdFields, HouseholdMember, HouseholdMemberImmigration, HouseholdMemberSchool, HouseholdState,
    HouseholdUtilities,
};
use spine_runtime::{Date, Decimal};

use super::{Checked, is_money};

/// Amounts are held in twentieths of a cent, so that a fifth of one, and then a half, is whole.
const DOLLAR: i64 = 2_000;
const CENT: i64 = DOLLAR / 100;

struct Year {
    allotments: [i64; 8],
    standard: [i64; 6],
    further: i64,
    minimum: i64,
    poverty: [i64; 2],
    shelter_cap: i64,
    homeless_cents: i64,
    assets: [i64; 2],
}

const YEARS: [Year; 3] = [
    Year {
        allotments: [291, 535, 766, 973, 1155, 1386, 1532, 1751],
        standard: [198, 198, 198, 208, 244, 279],
        further: 219,
        minimum: 23,
        poverty: [14580, 5140],
        shelter_cap: 672,
        homeless_cents: 17966,
        assets: [2750, 4250],
    },
    Year {
        allotments: [292, 536, 768, 975, 1158, 1390, 1536, 1756],
        standard: [204, 204, 204, 217, 254, 291],
        further: 220,
        minimum: 23,
        poverty: [15060, 5380],
        shelter_cap: 712,
        homeless_cents: 19030,
        assets: [3000, 4500],
    },
    Year {
        allotments: [298, 546, 785, 994, 1183, 1421, 1571, 1789],
        standard: [209, 209, 209, 223, 261, 299],
        further: 218,
        minimum: 24,
        poverty: [15650, 5500],
        shelter_cap: 744,
        homeless_cents: 19899,
        assets: [3000, 4500],
    },
];

#[derive(Debug, PartialEq, Eq)]
pub struct Determination {
    pub benefit: Decimal,
    /// The code and the text of each reason to deny.
    pub reasons: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Eligible,
    Student,
    Noncitizen,
    Disqualified,
}

fn amount(value: Decimal) -> Checked<i64> {
    if !is_money(value, 1_000_000) {
        return Err("an amount");
    }
    let value = if value.scale() > 2 { value.normalize() } else { value };
    Ok(value.mantissa() as i64 * [100, 10, 1][value.scale() as usize] * CENT)
}

fn age(member: &HouseholdMember, day: Date) -> i16 {
    let born = member.birth_date;
    day.year() - born.year() - i16::from((day.month(), day.day()) < (born.month(), born.day()))
}

fn rounded_up(value: i64, unit: i64) -> i64 {
    (value + unit - 1) / unit
}

fn income_limit(year: &Year, size: i64, percent: i64) -> i64 {
    let [first, further] = year.poverty;
    let up_to_eight = rounded_up((first + further * (size.min(8) - 1)) * percent, 1200);
    (up_to_eight + (size - 8).max(0) * rounded_up(further * percent, 1200)) * DOLLAR
}

fn over(what: &str, amount: i64, limit: i64) -> String {
    let [amount, limit] = [amount, limit].map(|value| value / CENT);
    let dollars = |cents: i64| format!("{}.{:02}", cents / 100, cents % 100);
    format!("Your {what}: ${}. The limit: ${}.", dollars(amount), dollars(limit))
}

pub fn benefit(household: &HouseholdFields) -> Checked<Determination> {
    let (day, members) = (household.benefit_month, &household.members);
    let year = usize::try_from(day.year() - 2023 - i16::from(day.month() < 10)).ok().and_then(|at| YEARS.get(at));
    let year = year.ok_or("benefit_month")?;
    if !(1..=20).contains(&members.len()) {
        return Err("members");
    }
    let (is_categorical, percent, heating, limited, least_medical) = match household.state {
        HouseholdState::Aa => (false, 130, 450, 300, 0),
        HouseholdState::Bb => (true, 200, 645, 166, 120),
        HouseholdState::Cc => (true, 165, 430, 390, 135),
    };

    let has_young_child = members.iter().any(|member| age(member, day) < 6);
    let status = |member: &HouseholdMember| {
        let is_exempt = member.disabled || member.work_hours >= 20 || has_young_child;
        if member.school == HouseholdMemberSchool::College && (18..=49).contains(&age(member, day)) && !is_exempt {
            Status::Student
        } else if member.disqualified {
            Status::Disqualified
        } else if member.immigration == HouseholdMemberImmigration::Ineligible {
            Status::Noncitizen
        } else {
            Status::Eligible
        }
    };
    let size = members.iter().filter(|member| status(member) == Status::Eligible).count() as i64;
    let sharing = members.iter().filter(|member| status(member) != Status::Student).count() as i64;

    let (mut earned, mut unearned, mut medical_costs, mut is_special, mut is_sanctioned) = (0, 0, 0, false, false);
    for member in members {
        if !(0..=168).contains(&member.work_hours) {
            return Err("work_hours");
        }
        let (pay, other, medical) = (amount(member.earned)?, amount(member.unearned)?, amount(member.medical)?);
        let (age, status) = (age(member, day), status(member));
        let counted = |income: i64| match status {
            Status::Student => 0,
            Status::Noncitizen => (2 * income / CENT * size + sharing) / (2 * sharing) * CENT,
            _ => income,
        };
        earned += if age < 18 && member.school == HouseholdMemberSchool::K12 { 0 } else { counted(pay) };
        unearned += counted(other);
        is_sanctioned |= status == Status::Disqualified;
        if status == Status::Eligible && (age >= 60 || member.disabled) {
            is_special = true;
            medical_costs += medical;
        }
    }

    let gross = earned + unearned;
    let medical =
        if medical_costs > 35 * DOLLAR { (medical_costs - 35 * DOLLAR).max(least_medical * DOLLAR) } else { 0 };
    let standard = year.standard[size.clamp(1, 6) as usize - 1] * DOLLAR;
    let care = amount(household.dependent_care)? + amount(household.child_support_paid)?;
    let adjusted = (gross - earned / 5 - standard - medical - care).max(0);
    let utilities = match household.utilities {
        HouseholdUtilities::Heating => heating,
        HouseholdUtilities::Limited => limited,
        HouseholdUtilities::None => 0,
    };
    let shelter_cost = amount(household.shelter_cost)?;
    let excess = (shelter_cost + utilities * DOLLAR - adjusted / 2).max(0);
    let least_shelter = if household.homeless && shelter_cost > 0 { year.homeless_cents * CENT } else { 0 };
    let shelter = least_shelter.max(if is_special { excess } else { excess.min(year.shelter_cap * DOLLAR) });
    let net = ((adjusted - shelter).max(0) + DOLLAR / 2) / DOLLAR;
    let maximum =
        if size == 0 { 0 } else { year.allotments[size.min(8) as usize - 1] + (size - 8).max(0) * year.further };
    let allotment = (maximum - rounded_up(net * 3, 10)).max(if (1..=2).contains(&size) { year.minimum } else { 0 });

    let gross_limit = income_limit(year, size, if is_sanctioned { 130 } else { percent });
    let (net_limit, assets) = (income_limit(year, size, 100), amount(household.assets)?);
    let asset_limit = year.assets[usize::from(is_special)] * DOLLAR;
    let is_tested = size > 0 && !(is_categorical && !is_sanctioned && gross <= gross_limit);
    let mut reasons = Vec::new();
    if size == 0 {
        reasons.push(("no_eligible_member", "Nobody in your household is eligible.".to_owned()));
    }
    if size > 0 && !is_special && gross > gross_limit {
        reasons.push(("gross_income", over("gross income", gross, gross_limit)));
    }
    if is_tested && net * DOLLAR > net_limit {
        reasons.push(("net_income", over("net income", net * DOLLAR, net_limit)));
    }
    if is_tested && assets > asset_limit {
        reasons.push(("resources", over("resources", assets, asset_limit)));
    }
    if size >= 3 && allotment == 0 {
        reasons.push(("zero_benefit", "Your income is too high for any benefit.".to_owned()));
    }
    Ok(Determination { benefit: if reasons.is_empty() { allotment.into() } else { Decimal::ZERO }, reasons })
}
