/// A finite number, kept as its digits, so that it can be spelled as each language does and lose none of them.
struct DecimalText {
  private static let exponents = -400...400

  private let sign: String
  /// With no zero at either end; empty for zero.
  private let digits: String
  /// How many of the digits stand before the point.
  private let point: Int

  init?(_ text: String) {
    let parts = text.drop { $0 == "-" }.split(omittingEmptySubsequences: false) { $0 == "e" || $0 == "E" }
    let halves = parts[0].split(separator: ".", omittingEmptySubsequences: false)
    guard parts.count <= 2, halves.count <= 2, !text.hasPrefix("--"),
      let exponent = parts.count == 2 ? Int(parts[1]) : 0,
      Self.exponents.contains(exponent),
      halves.allSatisfy({ !$0.isEmpty && $0.allSatisfy { $0.isASCII && $0.isNumber } })
    else { return nil }
    let all = halves.joined()
    let leading = all.prefix { $0 == "0" }.count
    sign = text.hasPrefix("-") ? "-" : ""
    digits = String(all.dropFirst(leading).reversed().drop { $0 == "0" }.reversed())
    point = digits.isEmpty ? 1 : halves[0].count - leading + exponent
  }

  /// The digits that it needs after the point.
  var places: Int { max(0, digits.count - point) }

  /// With no exponent, and at least that many digits after the point.
  func plain(places least: Int = 0) -> String {
    let padded =
      String(repeating: "0", count: max(0, 1 - point)) + digits
      + String(repeating: "0", count: max(0, point + least - digits.count))
    let whole = padded.prefix(max(point, 1))
    return sign + whole + (padded.count > whole.count ? "." + padded.dropFirst(whole.count) : "")
  }

  /// As a float is printed: with an exponent if that is under -4, or has reached `limit`.
  func spelled(exponentFrom limit: Int, alwaysFraction: Bool) -> String {
    let exponent = point - 1
    guard exponent < -4 || exponent >= limit else { return plain(places: alwaysFraction ? 1 : 0) }
    let fraction = digits.count > 1 ? "." + digits.dropFirst() : alwaysFraction ? ".0" : ""
    return
      "\(sign)\(digits.prefix(1))\(fraction)e\(exponent < 0 ? "-" : "+")\(abs(exponent) < 10 ? "0" : "")\(abs(exponent))"
  }
}
