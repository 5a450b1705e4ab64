/// A moment in UTC, from any of the ways in which databases and libraries spell one.
struct TimeText {
  private var day: Substring
  private var time: Substring
  /// With no zero at its end.
  let fraction: String
  /// Whether the text named its zone in a way that no database does.
  let isLibrarys: Bool

  init?(_ text: String) {
    let pattern = /(\d{4}-\d\d-\d\d)([ T])(\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(\+00| UTC|Z| ?([+-])(\d\d):?(\d\d))?/
    guard let match = text.wholeMatch(of: pattern.asciiOnlyDigits()) else { return nil }
    day = match.1
    time = match.3
    fraction = String((match.4 ?? "").reversed().drop { $0 == "0" }.reversed())
    isLibrarys = match.5 != nil && match.5 != "+00"
    guard let hours = match.7.flatMap({ Int($0) }), let minutes = match.8.flatMap({ Int($0) }), hours + minutes > 0
    else { return }
    guard let local = try? Date("\(day)T\(time)Z", strategy: .iso8601) else { return nil }
    let offset = Double((hours * 60 + minutes) * (match.6 == "-" ? -60 : 60))
    let moved = local.addingTimeInterval(-offset).formatted(.iso8601)
    day = moved.prefix(10)
    time = moved.dropFirst(11).prefix(8)
  }

  /// A fraction has at least `places` digits. With `alwaysFraction`, there is one even at a whole second.
  func spelled(places: Int, separator: String = " ", alwaysFraction: Bool = false) -> String {
    let digits = fraction + String(repeating: "0", count: max(0, places - fraction.count))
    return "\(day)\(separator)\(time)" + (fraction.isEmpty && !alwaysFraction ? "" : "." + digits)
  }
}
