/// What a column's values are, as far as reading and writing them is concerned. It is stored in the state.
package enum ValueShape: String, Codable, Sendable {
  case text, int, real, blob, json
  /// An integer, a real, or text that reads as neither, as in a SQLite column that converts what it can.
  case number
  /// Text that spells a number, `t` or `f`, or a time in UTC, as Postgres prints them.
  case decimal, boolean, timestamp, timestampWithZone
  case textArray, numberArray, booleanArray
  /// Text that spells an amount as a number, in a currency with no, two or three decimal places.
  case money0, money2, money3

  /// Nil unless it is an amount of money.
  package var decimalPlaces: Int? {
    switch self {
    case .money0: 0
    case .money2: 2
    case .money3: 3
    default: nil
    }
  }
}
