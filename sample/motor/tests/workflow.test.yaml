workflow: ../workflow.yaml
cases:
  - name: the riskier of two drivers sets the price
    input:
      quote:
        {cover_start: 2027-03-01, cover: comprehensive, use: commuting, annual_mileage: 9000, voluntary_excess: 250,
         ncd_years: 4, postcode: EX4 4QJ, parking: garage, telematics: false, multi_car: true, pay_annually: true}
      vehicle: &group_8 {abi_code: "00556688", value: 14000, modified: false}
      drivers:
        - {name: Ada, born: 1985-05-05, licensed: 2003-06-01, licence: full, convictions: [],
           claims: [{on: 2024-01-10, at_fault: true, amount: 1200}]}
        - {name: Ben, born: 2004-03-02, licensed: 2022-06-01, licence: full, claims: [],
           convictions: [{on: 2025-02-02, code: SP30, points: 3}]}
    expect:
      risk: {factor: [1.25, 1.853]}
      # 320 * 1.55 * 1.853 * (1 - 0.56) + 25
      price: {rated_drivers: [Ben], premium: 429.40, ipt: 51.53, total: 480.93}
      underwriting: {outcome: accept}
  - name: an ordinary quote
    input:
      quote: &plain
        {cover_start: 2027-03-01, cover: comprehensive, use: social, annual_mileage: 9000, voluntary_excess: 0,
         ncd_years: 0, postcode: LS2 4QJ, parking: drive, telematics: false, multi_car: false, pay_annually: true}
      vehicle: *group_8
      drivers: &cy [{name: Cy, born: 1980-01-01, licensed: 2000-01-01, licence: full, claims: [], convictions: []}]
    expect:
      price: {premium: 345, ipt: 41.40, total: 386.40}
  - name: discounts are capped, and the premium has a minimum
    input:
      quote:
        {cover_start: 2027-03-01, cover: tpo, use: social, annual_mileage: 4999, voluntary_excess: 0,
         ncd_years: 9, postcode: TR7 4QJ, parking: drive, telematics: true, multi_car: false, pay_annually: true}
      vehicle: *group_8
      drivers: *cy
    expect:
      discounts: {kind: [ncd, telematics, low_mileage], rate: [0.50, 0.12, 0.04]}
      price: {premium: 180}
  - name: the cap holds above the minimum too
    input:
      quote:
        {cover_start: 2027-03-01, cover: comprehensive, use: social, annual_mileage: 9000, voluntary_excess: 0,
         ncd_years: 5, postcode: EH1 4QJ, parking: drive, telematics: true, multi_car: false, pay_annually: true}
      vehicle: {abi_code: "00606350", value: 14000, modified: false}
      drivers: *cy
    expect:
      price: {premium: 243} # 545 * (1 - 0.60) + 25
  - name: claims count if they are at fault and within five years
    input:
      quote: *plain
      vehicle: {abi_code: "00598195", value: 14000, modified: false}
      drivers:
        - name: Di
          born: 1957-03-01
          licensed: 1980-03-02
          licence: full
          claims:
            - {on: 2022-03-01, at_fault: true, amount: 500}
            - {on: 2022-03-02, at_fault: true, amount: 500}
            - {on: 2026-01-01, at_fault: false, amount: 500}
          convictions: [{on: 2022-03-01, code: DR10, points: 10}]
    expect:
      profile: [{age: 70, fault_claims: 1, points: 0, drink_drive: false}]
      price: {premium: 691.25} # 410 * 1.30 * 1.25 + 25
      underwriting: {outcome: accept}
  - name: tax is at the rate of the day on which cover starts
    input:
      quote:
        {cover_start: 2017-05-31, cover: comprehensive, use: social, annual_mileage: 9000, voluntary_excess: 0,
         ncd_years: 0, postcode: LS2 4QJ, parking: drive, telematics: false, multi_car: false, pay_annually: true}
      vehicle: *group_8
      drivers: *cy
    expect:
      price: {premium: 345, ipt: 34.50}
  - name: cover cannot start before the first tax rate
    input:
      quote:
        {cover_start: 2011-01-03, cover: comprehensive, use: social, annual_mileage: 9000, voluntary_excess: 0,
         ncd_years: 0, postcode: LS2 4QJ, parking: drive, telematics: false, multi_car: false, pay_annually: true}
      vehicle: *group_8
      drivers: *cy
    error: invalid-facts
  - name: a valuable car is referred
    input:
      quote:
        {cover_start: 2027-03-01, cover: comprehensive, use: social, annual_mileage: 9000, voluntary_excess: 0,
         ncd_years: 0, postcode: EC1A 4QJ, parking: drive, telematics: false, multi_car: false, pay_annually: true}
      vehicle: {abi_code: "00701058", value: 75001, modified: false}
      drivers: *cy
    answers: {underwriting: {decided_by: Uma, accept: true}}
    expect:
      price: {premium: 1241} # 760 * 1.60 + 25
      underwriting: {outcome: refer}
    rule: {underwriting: 2}
  - name: a modified car is referred, and the underwriter accepts it
    input:
      quote:
        {cover_start: 2027-03-01, cover: tpft, use: social, annual_mileage: 9000, voluntary_excess: 0,
         ncd_years: 0, postcode: M1 4QJ, parking: drive, telematics: false, multi_car: false, pay_annually: true}
      vehicle: {abi_code: "00606350", value: 14000, modified: true}
      drivers:
        - {name: Ed, born: 2002-03-01, licensed: 2020-01-01, licence: full, claims: [], convictions: []}
    answers: {underwriting: {decided_by: Uma, outputs: {outcome: accept}, reason: Only a tow bar}}
    expect:
      price: {premium: 902.50} # 520 * 1.35 * 1.25 + 25
      underwriting: {outcome: accept}
    rule: {underwriting: 3}
  - name: a high premium is referred
    input:
      quote:
        {cover_start: 2027-03-01, cover: comprehensive, use: social, annual_mileage: 9000, voluntary_excess: 0,
         ncd_years: 0, postcode: BD3 4QJ, parking: drive, telematics: false, multi_car: false, pay_annually: true}
      vehicle: {abi_code: "00728577", value: 14000, modified: false}
      drivers:
        - name: Flo
          born: 2002-03-01
          licensed: 2020-01-01
          licence: full
          claims: [&claim {on: 2026-01-01, at_fault: true, amount: 900}, *claim, *claim]
          convictions: [{on: 2026-01-01, code: SP50, points: 9}]
    answers: {underwriting: {decided_by: Uma, accept: true}}
    expect:
      price: {premium: 5597.92} # 1180 * 1.70 * 1.25 * 1.75 * 1.27 + 25
      underwriting: {outcome: refer}
    rule: {underwriting: 4}
  - name: a decline gives every reason
    input:
      quote:
        {cover_start: 2027-03-01, cover: comprehensive, use: hire_reward, annual_mileage: 40001, voluntary_excess: 0,
         ncd_years: 0, postcode: LS2 4QJ, parking: drive, telematics: false, multi_car: false, pay_annually: true}
      vehicle: {abi_code: "00701058", value: 150001, modified: false}
      drivers:
        - {name: Gus, born: 2010-03-02, licensed: 2027-01-01, licence: full, claims: [], convictions: []}
        - name: Hal
          born: 1941-03-01
          licensed: 1960-01-01
          licence: full
          claims: [*claim, *claim, *claim, *claim]
          convictions: [{on: 2026-01-01, code: DR10, points: 10}]
    expect:
      eligibility:
        reason: [too_young, too_old, young_powerful, young_no_box, claims, points, drink_drive, value, mileage, use]
      underwriting: {outcome: decline}
  - name: an unknown car has no price
    input:
      quote: *plain
      vehicle: {abi_code: "99999999", value: 14000, modified: false}
      drivers: *cy
    expect: {eligibility: {reason: [unknown_vehicle]}, base: null, price: null, underwriting: {outcome: decline}}
  - name: an excluded area has no price
    input:
      quote:
        {cover_start: 2027-03-01, cover: comprehensive, use: social, annual_mileage: 9000, voluntary_excess: 0,
         ncd_years: 0, postcode: JE2 4QJ, parking: drive, telematics: false, multi_car: false, pay_annually: true}
      vehicle: *group_8
      drivers: *cy
    expect: {eligibility: {reason: [area]}, price: null, underwriting: {outcome: decline}}
