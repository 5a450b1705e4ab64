import MigrationEngine
import StoreAPI
import Wording

/// The pieces that reports share. A section starts with an empty line, and is nothing if it has no entries.
enum Section {
  static func titled(_ title: String, _ lines: [String]) -> [String] {
    lines.isEmpty ? [] : ["", title] + lines.map { "  " + $0 }
  }

  /// Ends a long list early, with a count of the rest.
  static func cut(_ lines: [String]) -> [String] {
    let limit = 40
    guard lines.count > limit + 1 else { return lines }
    return lines.prefix(limit) + ["and \((lines.count - limit).grouped) more; --json has them all"]
  }

  static func findings(
    _ title: String, _ findings: [Finding], showing limit: Int = FindingGroup.shownWarnings, in phrasing: FlagPhrasing
  ) -> [String] {
    let lines = FindingGroup.all(in: findings, showing: limit).flatMap { group in
      let mark = "[\(group.code.rawValue)]"
      let shown = group.shown.flatMap {
        ["\(mark) \($0.message)"] + "remedy: \($0.remedy.text(in: phrasing))".indented(by: "  ")
      }
      return shown + (group.remainder.map { ["\(mark) \($0)"] } ?? [])
    }
    return titled(title, lines)
  }

  static func problems(_ problems: [RowProblem], counts: OutcomeCounts) -> [String] {
    let lines = problems.map(\.kind).uniqued().flatMap { kind in
      let named = problems.filter { $0.kind == kind }.prefix(10).map(\.message)
      let isCut = counts[kind] > named.count
      return named + (isCut ? ["\(counts.listing([kind])) in all; only \(named.count.grouped) named here"] : [])
    }
    return titled("Reported rows", lines)
  }

  /// Aligns the cells of `rows`.
  static func columns(_ rows: [[String]]) -> [String] {
    let rows = rows.map { $0.map(\.printable) }
    var widths: [Int: Int] = [:]
    for row in rows {
      for (index, cell) in row.enumerated() { widths[index] = max(widths[index, default: 0], cell.cells) }
    }
    return rows.map { row in
      var line = row.enumerated().map { $1.padded(to: widths[$0, default: 0]) }.joined(separator: "  ")
      while line.last == " " { line.removeLast() }
      return line
    }
  }
}
