import FieldCrypto
import StoreAPI

/// Between an amount as a number, and the text by which our connection reads and writes `money`.
///
/// The type counts a currency's smallest unit, and `lc_monetary` says what that is. Ours is always C, whose unit is a
/// cent, so 5,000 yen travel as `$50.00`.
struct MoneyText {
  /// Those of the currency.
  let decimalPlaces: Int

  /// Nil unless `text` is how our connection prints money.
  func number(from text: some Collection<UInt8>) -> String? {
    let isNegative = text.first == UInt8(ascii: "-")
    let amount = text.dropFirst(isNegative ? 1 : 0)
    guard amount.first == UInt8(ascii: "$"), amount.suffix(3).first == UInt8(ascii: "."),
      let units = UInt64(String(decoding: amount.filter { !"$,.".utf8.contains($0) }, as: UTF8.self))
    else { return nil }
    return (isNegative ? "-" : "") + Self.spelling(of: units, places: decimalPlaces)
  }

  /// Nil unless `number` is a plain one, with no zeros before it. A fraction of the smallest unit stays a fraction of a
  /// cent, for the check of a value's fit to refuse.
  func text(from number: some Collection<UInt8>) -> String? {
    let isNegative = number.first == UInt8(ascii: "-")
    let halves = String(decoding: number.dropFirst(isNegative ? 1 : 0), as: UTF8.self)
      .split(separator: ".", maxSplits: 1, omittingEmptySubsequences: false)
    let fraction = (halves.dropFirst().first ?? "") + String(repeating: "0", count: decimalPlaces)
    guard let whole = halves.first, UInt64(whole)?.description == String(whole),
      fraction.allSatisfy({ $0.isASCII && $0.isNumber }), let units = UInt64(whole + fraction.prefix(decimalPlaces))
    else { return nil }
    let excess = fraction.dropFirst(decimalPlaces)
    return (isNegative ? "-$" : "$") + Self.spelling(of: units, places: 2)
      + (excess.allSatisfy { $0 == "0" } ? "" : excess)
  }

  /// SQL that is true if `text` is how our connection prints money. Postgres would read much else as dollars.
  static func isPrinted(_ text: String) -> String { #"\#(text) ~ '^-?\$[0-9,]+\.[0-9]{2}$'"# }

  /// SQL for the number in a `money` value.
  func number(of money: String) -> String {
    "round(\(money)::numeric * 1e\(2 - decimalPlaces), \(decimalPlaces))"
  }

  /// SQL that does what `text(from:)` does, and leaves `$50.00` as it is. Any other text will be refused.
  func text(of number: String) -> String {
    #"""
    (CASE WHEN \#(number) ~ '^-?(0|[1-9][0-9]*)(\.[0-9]*)?$' THEN (\#(number)::numeric * 1e\#(decimalPlaces - 2))::text
      WHEN \#(Self.isPrinted(number)) THEN \#(number) ELSE left(\#(number), 0) || '?' END)
    """#
  }

  private static func spelling(of units: UInt64, places: Int) -> String {
    let digits = String(repeating: "0", count: max(0, places + 1 - String(units).count)) + String(units)
    return places == 0 ? digits : "\(digits.dropLast(places)).\(digits.suffix(places))"
  }
}

extension ValueShape {
  /// Nil too for a field whose record is older than these shapes: that one holds the connection's text itself.
  var money: MoneyText? { decimalPlaces.map(MoneyText.init) }
}

extension ColumnType {
  /// SQL for what is cast to the type, given the text in a widened column.
  func input(from text: String) -> String { encoding.money?.text(of: text) ?? text }
}

extension Server {
  /// The shape of `money` under the `lc_monetary` that this database gives a new session.
  func moneyShape() throws -> ValueShape {
    let places = try run([
      Statement("SELECT set_config(name, reset_val, true) FROM pg_settings WHERE name = 'lc_monetary'"),
      Statement("SELECT set_config('migrator.places', scale(1::money::numeric)::text, true)"),
      Statement("SELECT current_setting('migrator.places'), set_config('lc_monetary', 'C', true)"),
    ]).integer()
    guard let shape = [ValueShape.money0, .money2, .money3].first(where: { $0.decimalPlaces == places }) else {
      throw StoreError(.unusable, "lc_monetary gives money \(places) decimal places, and we know of 0, 2 and 3")
    }
    return shape
  }
}
