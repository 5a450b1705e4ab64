import MigrationEngine
import StoreAPI

/// Makes the JSON line of each event.
struct EventEncoder {
  private struct PhaseMembers: Encodable {
    var phase: Phase
    var seconds: Double?
  }

  private struct ChangeMembers: Encodable {
    var change: SchemaChange

    func encode(to encoder: any Encoder) throws {
      try change.encode(to: encoder)
      try ["table": change.table.description].encode(to: encoder)
    }
  }

  // A batch can take under a millisecond, so what repeats from one line to the next is kept.
  private var second: (value: Int, text: [UInt8]) = (-1, [])
  private var place: (phase: Phase, table: String, members: [UInt8])?

  mutating func line(for event: Event) throws -> [UInt8] {
    switch event {
    case .batch(let progress): try batchLine(progress)
    case .progress(let progress): try line("progress", progress)
    case .phaseStarted(let phase): try line("phase_started", PhaseMembers(phase: phase))
    case .phaseFinished(let phase, let seconds):
      try line("phase_finished", PhaseMembers(phase: phase, seconds: (seconds * 1e6).rounded() / 1e6))
    case .throttled(let throttle): try line("throttled", throttle)
    case .schemaChanged(let change): try line("schema_changed", ChangeMembers(change: change))
    case .warning(let finding): try line("warning", finding)
    }
  }

  mutating func line(for ending: Ending) throws -> [UInt8] { try line("finished", ending) }

  private mutating func line(_ name: String, _ members: some Encodable) throws -> [UInt8] {
    // Scripts count batches by searching for this text, so a table of that name is spelled another way.
    let object = try JSON.bytes(of: members).replacing(Array(#""batch""#.utf8), with: Array(#""\u0062atch""#.utf8))
    return opening(name) + object.dropFirst() + [UInt8(ascii: "\n")]
  }

  private mutating func batchLine(_ progress: MigrationEngine.Progress) throws -> [UInt8] {
    if place?.phase != progress.phase || place?.table != progress.table {
      let object = try JSON.bytes(of: ["phase": progress.phase.rawValue, "table": progress.table])
      place = (progress.phase, progress.table, Array(object.dropFirst().dropLast()))
    }
    var line = opening("batch")
    line += place?.members ?? []
    line.append(#","rows":"#, progress.rows)
    line.append(#","rows_done":"#, progress.rowsDone)
    line.append(#","rows_total":"#, progress.rowsTotal)
    line += "}\n".utf8
    return line
  }

  /// Up to the comma after `time`, which is UTC to the millisecond.
  private mutating func opening(_ name: String) -> [UInt8] {
    let (now, milliseconds) = Int(Date().timeIntervalSince1970 * 1000).quotientAndRemainder(dividingBy: 1000)
    if second.value != now {
      let time = Date(timeIntervalSince1970: Double(now)).ISO8601Format().dropLast()
      second = (now, Array(#"","time":"\#(time)."#.utf8))
    }
    var line: [UInt8] = []
    line.reserveCapacity(256)
    line += #"{"event":""#.utf8
    line += name.utf8
    line += second.text
    line.append(milliseconds < 10 ? "00" : milliseconds < 100 ? "0" : "", milliseconds)
    line += #"Z","#.utf8
    return line
  }
}

extension [UInt8] {
  fileprivate mutating func append(_ prefix: String, _ number: Int) {
    self += prefix.utf8
    self += String(number).utf8
  }
}
