import MigrationEngine
import Wording

/// How far one phase is in one table, and how fast it goes.
struct Meter {
  private var progress: MigrationEngine.Progress
  /// The rate counts from here, so the rows of an earlier process do not raise it.
  private let first: (rows: Int, time: Double)
  private var elapsed = 0.0

  init(_ progress: MigrationEngine.Progress, at time: Double) {
    self.progress = progress
    first = (progress.rowsDone, time)
  }

  /// False if `next` belongs to another walk.
  mutating func advance(to next: MigrationEngine.Progress, at time: Double) -> Bool {
    guard next.phase == progress.phase, next.table == progress.table, next.rowsDone >= first.rows else { return false }
    progress = next
    elapsed = time - first.time
    return true
  }

  func line(note: String?) -> String {
    let parts = ["\(count) (\(percent)%)", rateText, timeLeft, note].compactMap(\.self)
    return "\(progress.phase.rawValue) \(progress.table.printable): \(parts.joined(separator: ", "))"
  }

  /// In a narrow window the count goes first, then the rate, then the bar. Why it waits stays longest, unless it
  /// `isExpected`: then it goes before all else.
  func bar(note: String?, isExpected: Bool = false, width: Int) -> String {
    let nameWidth = min(max(width / 4, 12), 40)
    let table = progress.table.printable.abridged(to: nameWidth).padded(to: nameWidth)
    let label = "\(progress.phase.rawValue.padded(to: 8)) \(table) "
    let barWidth = min(width / 7, 30)
    let filled = barWidth * percent / 100
    let bar = "[\(String(repeating: "#", count: filled).padded(to: barWidth))] "
    let share = String(repeating: " ", count: 3 - String(percent).count) + "\(percent)%"
    let details = [count, rateText, timeLeft, note].compactMap(\.self)
    let lines = details.indices.map { label + bar + ([share] + details[$0...]).joined(separator: "  ") }
    if isExpected, note != nil, lines.first?.cells ?? 0 > width { return self.bar(note: nil, width: width) }
    if let fitting = lines.first(where: { $0.cells <= width }) { return fitting }
    let pace = note ?? timeLeft
    return (label + (pace.map { "\(share)  \($0)" } ?? bar + share)).clipped(to: width)
  }

  private var percent: Int {
    progress.rowsDone >= progress.rowsTotal ? 100 : progress.rowsDone * 100 / progress.rowsTotal
  }

  private var count: String {
    (percent == 100 ? "" : "\(progress.rowsDone.grouped)/") + progress.rowsTotal.counting("row")
  }

  private var rate: Double? {
    elapsed >= 0.1 && progress.rowsDone > first.rows ? Double(progress.rowsDone - first.rows) / elapsed : nil
  }

  private var rateText: String? { rate.map { "\(Int($0.rounded(.up)).grouped) rows/s" } }

  private var timeLeft: String? {
    guard let rate, percent < 100 else { return nil }
    let seconds = Int(min((Double(progress.rowsTotal - progress.rowsDone) / rate).rounded(.up), 1e9))
    if seconds >= 3600 { return "\(seconds / 3600)h \(seconds % 3600 / 60)m left" }
    return seconds >= 60 ? "\(seconds / 60)m \(seconds % 60)s left" : "\(seconds)s left"
  }
}
