id: line
version: 1
uses: [terms.lib.yaml]
let: {fee: {expression: fee_of(size), decimals: 1}, is_capped: cap != null and size > cap}
outputs: [fee, is_capped]
