import MigrationEngine
import StoreAPI
import Wording

/// The pieces that reports share. A section starts with an empty line, and is nothing if it has no entries.
enum Section {
  static func titled(_ title: String, _ lines: [String]) -> [String] {
    lines.isEmpty ? [] : ["", title] + lines.map { "  " + $0 }
  }

  static func findings(_ title: String, _ findings: [Finding], in phrasing: FlagPhrasing) -> [String] {
    titled(
      title,
      findings.flatMap {
        ["[\($0.code.rawValue)] \($0.message)"] + "remedy: \($0.remedy.text(in: phrasing))".indented(by: "  ")
      })
  }

  static func problems(_ problems: [RowProblem], counts: OutcomeCounts) -> [String] {
    let unnamed = problems.map(\.kind).uniqued().compactMap { kind -> String? in
      let named = problems.count { $0.kind == kind }
      return counts[kind] > named ? "\(counts.listing([kind])) in all; only \(named.grouped) named here" : nil
    }
    return titled("Reported rows", problems.map(\.message) + unnamed)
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
