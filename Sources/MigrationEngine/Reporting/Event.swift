import StoreAPI

/// Something that happened while a command ran.
package enum Event: Sendable {
  case phaseStarted(Phase)
  case phaseFinished(Phase, seconds: Double)
  /// A batch was committed.
  case batch(Progress)
  /// Rows were read and needed no change. There are a few of these a second at most.
  case progress(Progress)
  case throttled(Throttle)
  case schemaChanged(SchemaChange)
  case warning(Finding)
}

package enum Phase: String, Encodable, Sendable {
  case snapshot, prepare, encrypt, validate, scrub
  case compare, decrypt, repair, restore
  case empty, rotate, export, `import`
}

package struct Progress: Encodable, Sendable {
  package var phase: Phase
  package var table: String
  package var rows: Int
  package var rowsDone: Int
  package var rowsTotal: Int
  /// Whether a stop here would keep it.
  package var isCheckpointed = false

  private enum CodingKeys: CodingKey {
    case phase, table, rows, rowsDone, rowsTotal
  }
}

/// Why the work waits.
package struct Throttle: Encodable, Sendable {
  package enum Reason: String, Encodable, Sendable {
    case rate, lag, lock, connection
  }

  package var reason: Reason
  package var message: String
  package var seconds: Double
}
