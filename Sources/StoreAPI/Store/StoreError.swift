import Wording

/// A failure of the database, sorted by what the engine can do about it. Its text never holds a stored value.
package struct StoreError: Error, Sendable {
  package enum Kind: Sendable {
    /// A lock was not granted in time, or a deadlock was broken. Nothing was written: try again.
    case busy
    /// A row changed between our read and our write. The checkpoint did not move: read again.
    case conflict
    /// A constraint refused a row.
    case rejected
    /// Whether the last commit arrived is unknown.
    case connectionLost
    /// The location, the login or the file is wrong.
    case unusable
    /// There is no such file.
    case missing
    /// The work would keep the application out for longer than the limit, and was undone.
    case tooLong
    case other
  }

  package var kind: Kind
  package var message: String
  package var hint: Advice?

  package init(_ kind: Kind, _ message: String, hint: Advice? = nil) {
    self.kind = kind
    self.message = message
    self.hint = hint
  }

  /// Whether the same work may succeed on a later attempt.
  package var isTransient: Bool { kind == .busy || kind == .conflict || kind == .connectionLost }
}

extension StoreError {
  /// Repeats `body` for as long as it fails to get a lock. `wait` pauses, and throws once patience has run out.
  package static func retryingWhileBusy<Result>(_ body: () throws -> Result, wait: (StoreError) throws -> Void) throws
    -> Result
  {
    while true {
      do {
        return try body()
      } catch let error as StoreError where error.kind == .busy {
        try wait(error)
      }
    }
  }
}
