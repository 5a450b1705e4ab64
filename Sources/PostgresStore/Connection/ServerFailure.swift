import StoreAPI
import Wording

/// An error from the server, without its DETAIL and CONTEXT, which quote whole rows.
struct ServerFailure {
  /// The classes of SQLSTATE whose primary messages name objects and never quote data.
  private static let valueFreeClasses: Set<Substring> = [
    "08", "0A", "23", "25", "28", "2B", "3D", "3F", "40", "42", "53", "54", "55", "57", "58",
  ]

  /// The server's own words depend on its language.
  static let cancellation = "the server cancelled a statement, at a timeout or on request"

  var state: String
  var message: String
  /// The function of the server that raised it.
  var routine: String

  fileprivate var kind: StoreError.Kind {
    switch state {
    case "55P03", "40P01", "40001": .busy
    case "57P01", "57P02", "57P03", "57P05", "25P03", "25P04": .connectionLost
    case "25006": .unusable
    case "54000": .rejected
    case _ where state.hasPrefix("08"): .connectionLost
    case _ where state.hasPrefix("22") || state.hasPrefix("23"): .rejected
    default: .other
    }
  }

  fileprivate var safeMessage: String {
    if state == "55P03" { return "another session holds a lock that we need" }
    if state == "57014" { return Self.cancellation }
    // An application's own RAISE may put anything in a message of any class.
    if Self.valueFreeClasses.contains(state.prefix(2)) && routine != "exec_stmt_raise" { return message }
    let what = state.hasPrefix("22") ? "a value is not valid for its type" : "Postgres reported an error"
    return "\(what) (SQLSTATE \(state); the server's log has the text)"
  }

  fileprivate var hint: String? {
    switch state {
    case "55P03": "pg_stat_activity shows the long transactions"
    case "25006": "connect to the primary, as a role that may write"
    case "42501": "connect as the role that owns the tables and the schema `migrator`"
    case "53100": "free some space on the server, then repeat the command; nothing is lost"
    default: nil
    }
  }
}

extension StoreError {
  init(_ failure: ServerFailure) { self.init(failure.kind, failure.safeMessage, hint: failure.hint.map { Advice($0) }) }
}
