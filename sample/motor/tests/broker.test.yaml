workflow: ../broker.workflow.yaml
cases:
  - name: the broker's fee is higher
    input:
      quote:
        {cover_start: 2027-03-01, cover: comprehensive, use: social, annual_mileage: 9000, voluntary_excess: 0,
         ncd_years: 0, postcode: LS2 4QJ, parking: drive, telematics: false, multi_car: false, pay_annually: true}
      vehicle: &car {abi_code: "00556688", value: 14000, modified: false}
      drivers: &cy [{name: Cy, born: 1980-01-01, licensed: 2000-01-01, licence: full, claims: [], convictions: []}]
    expect:
      price: {premium: 360}
  - name: so is the broker's minimum
    input:
      quote:
        {cover_start: 2027-03-01, cover: comprehensive, use: social, annual_mileage: 9000, voluntary_excess: 0,
         ncd_years: 5, postcode: LS2 4QJ, parking: drive, telematics: false, multi_car: false, pay_annually: true}
      vehicle: *car
      drivers: *cy
    expect:
      price: {premium: 220}
