import StoreAPI
import Wording

/// The findings of one kind. People are shown the first few in full, and the others by name.
struct FindingGroup {
  /// Each blocker needs its own remedy, while a third warning tells little that two have not.
  static let shownBlockers = 10
  static let shownWarnings = 3

  let code: Finding.Code
  let shown: [Finding]
  let others: [Finding]

  /// In the order in which their kinds first appear.
  static func all(in findings: [Finding], showing limit: Int) -> [FindingGroup] {
    findings.map(\.code).uniqued().map { code in
      let members = findings.filter { $0.code == code }
      return FindingGroup(code: code, shown: Array(members.prefix(limit)), others: Array(members.dropFirst(limit)))
    }
  }

  /// Nil if every one is shown.
  var remainder: String? {
    guard !others.isEmpty else { return nil }
    let places = others.map { [$0.table, $0.column].compactMap(\.self).joined(separator: ".") }.filter { !$0.isEmpty }
    let named = places.isEmpty ? "" : " (\(places.uniqued().listing(atMost: 5)))"
    return "\(others.count.grouped) more of this kind\(named); --json has them all"
  }
}
