import Wording

/// How many values had each outcome. In JSON it is an object with the counts that are not zero.
package struct OutcomeCounts: Equatable, Sendable {
  private var counts: [Outcome: Int] = [:]

  package init() {}

  package subscript(outcome: Outcome) -> Int {
    get { counts[outcome] ?? 0 }
    set { counts[outcome] = newValue == 0 ? nil : newValue }
  }

  package subscript(status: ValueStatus) -> Int {
    get { self[.status(status)] }
    set { self[.status(status)] = newValue }
  }

  package subscript(remark: Remark) -> Int {
    get { self[.remark(remark)] }
    set { self[.remark(remark)] = newValue }
  }

  package subscript(action: Action) -> Int {
    get { self[.action(action)] }
    set { self[.action(action)] = newValue }
  }

  package mutating func increment(_ outcome: Outcome) { counts[outcome, default: 0] += 1 }

  package func total(of outcomes: [Outcome]) -> Int { outcomes.reduce(0) { $0 + self[$1] } }

  package func total(of statuses: [ValueStatus]) -> Int { total(of: Outcome.statuses(statuses)) }

  package static func + (left: Self, right: Self) -> Self {
    var sum = left
    sum.counts.merge(right.counts, uniquingKeysWith: +)
    return sum
  }

  /// "3 plaintext, 1 damaged".
  package func listing(_ outcomes: [Outcome]) -> String {
    outcomes.filter { self[$0] > 0 }.map { "\(self[$0].grouped) \($0.name.replacing("_", with: " "))" }.joined(
      separator: ", ")
  }

  package func remedies(for outcomes: [Outcome]) -> Advice {
    outcomes.filter { self[$0] > 0 }.compactMap(\.remedy).uniqued().joined(separator: "; ")
  }
}

extension OutcomeCounts: Codable {
  package func encode(to encoder: any Encoder) throws {
    try Dictionary(uniqueKeysWithValues: counts.map { ($0.name, $1) }).encode(to: encoder)
  }

  package init(from decoder: any Decoder) throws {
    for (name, count) in try [String: Int](from: decoder) {
      if let outcome = Outcome.byName[name] { self[outcome] = count }
    }
  }
}
