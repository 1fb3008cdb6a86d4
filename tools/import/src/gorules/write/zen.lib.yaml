  # With `on_null: error`, a null argument stops the run, as a null condition does in ZEN.
  required_boolean:
    parameters: {value: boolean}
    expression: value

  # With `on_null: error`, a null argument stops the run, as the ordering of a null does in ZEN.
  required_number:
    parameters: {value: number}
    expression: value

  # ZEN's `%`, which has the sign of the dividend.
  remainder:
    parameters: {dividend: number, divisor: number}
    expression: if dividend < 0 then -modulo(-dividend, abs(divisor)) else modulo(dividend, abs(divisor))

  # ZEN's `len` of a string, which counts the bytes of its UTF-8.
  byte_length:
    parameters: {text: string}
    expression: >-
      string length(text)
      + string length(replace(text, "[\u0000-\u007F]", ""))
      + string length(replace(text, "[\u0000-\u07FF]", ""))
      + string length(replace(text, "[\u0000-\uD7FF\uE000-\uFFFF]", ""))

  # Null unless each character is one byte, so that ZEN's positions are FEEL's.
  ascii:
    parameters: {text: string}
    expression: if matches(text, "[^\u0000-\u007F]") then null else text

  to_seconds:
    parameters: {moment: date-time}
    expression: (moment - @"1970-01-01T00:00:00Z") / duration("PT1S")

  from_seconds:
    parameters: {seconds: number}
    expression: '@"1970-01-01T00:00:00Z" + seconds * duration("PT1S")'

  in_utc:
    parameters: {moment: date-time}
    expression: '@"1970-01-01T00:00:00Z" + (moment - @"1970-01-01T00:00:00Z")'

  # ZEN's `date`: the seconds since 1970.
  unix_time:
    parameters: {text: string}
    expression: >-
      floor(to_seconds(date and time(
      replace(replace(text, "^(.{10})$", "$1T00:00:00Z"), "^(.{10}) (.{8})$", "$1T$2Z"))))

  # A fraction of a second stops the run.
  exact_unix_time:
    parameters: {text: string}
    expression: unix_time(replace(text, "[.][0-9]*[1-9]", " and a fraction"))

  # ZEN's `time`: the seconds since midnight.
  seconds_of_day:
    parameters: {text: string}
    expression: >-
      modulo(unix_time(replace(replace(replace(text, "^([0-9]):", "0$1:"),
      "^(..:..)$", "$1:00"), "^(..:..:..)$", "1970-01-01 $1")), 86400)

  # ZEN's `d`. A time with no offset is in UTC.
  instant:
    parameters: {text: string}
    expression: >-
      in_utc(date and time(replace(replace(replace(text, "^(.{10})$", "$1T00:00"),
      "^(.{10})[T ](..:..)$", "$1T$2:00"), "^(.{10})[T ]([0-9:.]+)$", "$1T$2Z")))

  # A date as ZEN writes it.
  date_text:
    parameters: {moment: date-time}
    expression: string(from_seconds(floor(to_seconds(moment))))

  add_seconds:
    parameters: {moment: date-time, seconds: number}
    expression: moment + round down(seconds, 0) * duration("PT1S")

  add_months:
    parameters: {moment: date-time, months: number}
    expression: moment + months * duration("P1M")

  # As in ZEN, 29 February has no date in a common year.
  add_years:
    parameters: {moment: date-time, years: number}
    expression: date and time(date(moment.year + years, moment.month, moment.day), time(moment))

  just_before:
    parameters: {moment: date-time}
    expression: moment - duration("PT0.000000001S")

  start_of_seconds:
    parameters: {moment: date-time, seconds: number}
    expression: from_seconds(floor(to_seconds(moment) / seconds) * seconds)

  # The first Monday of 1970 was its fifth day.
  start_of_week:
    parameters: {moment: date-time}
    expression: from_seconds(floor((to_seconds(moment) - 345600) / 604800) * 604800 + 345600)

  start_of_months:
    parameters: {moment: date-time, months: number}
    expression: date and time(date(moment.year, floor((moment.month - 1) / months) * months + 1, 1), @"00:00:00Z")

  seconds_between:
    parameters: {first: date-time, second: date-time}
    expression: (second - first) / duration("PT1S")

  # The whole months from one date to another, counted on the first one's day of the month.
  months_from:
    parameters: {first: date-time, second: date-time}
    expression: >-
      {months: (second.year - first.year) * 12 + second.month - first.month,
      reached: add_months(first, months),
      whole: if months > 0 and second < reached then months - 1
      else if months < 0 and second > reached then months + 1 else months}.whole

  # ZEN counts on the later day of the month.
  months_between:
    parameters: {first: date-time, second: date-time}
    expression: if second.day < first.day then months_from(first, second) else -months_from(second, first)

  is_in_leap_year:
    parameters: {moment: date-time}
    expression: day of year(date(moment.year, 12, 31)) = 366
