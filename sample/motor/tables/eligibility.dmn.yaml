id: eligibility
version: "2027"
hit_policy: COLLECT
let:
  youngest: min(profile.age)
  oldest: max(profile.age)
  most_claims: max(profile.fault_claims)
  most_points: max(profile.points)
  convicted: any(profile.drink_drive)
outputs: [reason]
rules:
  - {when: {youngest: "< 17"}, then: {reason: too_young}, annotation: Every driver must be 17 or over}
  - {when: {oldest: "> 85"}, then: {reason: too_old}, annotation: Every driver must be 85 or under}
  - {when: {youngest: "< 25", car.group: "> 30"}, then: {reason: young_powerful}, annotation: Under 25s up to group 30}
  - {when: {youngest: "< 21", quote.telematics: false}, then: {reason: young_no_box}, annotation: Under 21s need a box}
  - {when: {most_claims: "> 3"}, then: {reason: claims}, annotation: At most three fault claims in five years}
  - {when: {most_points: "> 9"}, then: {reason: points}, annotation: At most nine points}
  - {when: {convicted: true}, then: {reason: drink_drive}, annotation: No drink-driving conviction in five years}
  - {when: {vehicle.value: "> 150000"}, then: {reason: value}, annotation: Cars up to 150000}
  - {when: {quote.annual_mileage: "> 40000"}, then: {reason: mileage}, annotation: Up to 40000 miles}
  - {when: {quote.use: hire_reward}, then: {reason: use}, annotation: No hire and reward}
  - {when: {area.band: excluded}, then: {reason: area}, annotation: Mainland UK and NI only}
  - {when: {car.group: "null"}, then: {reason: unknown_vehicle}, annotation: We do not know this vehicle}
