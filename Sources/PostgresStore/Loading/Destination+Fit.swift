import StoreAPI

extension Destination.Column {
  /// Text of at most this many bytes is known to fit, with no need to ask the server.
  var safeLength: Int? {
    if ["text", "bytea", "character varying"].contains(type.sql) { return .max }
    return type.sql.wholeMatch(of: /character varying\((\d+)\)/).flatMap { Int($0.1) }
  }

  /// A condition that is false, or raises, if the type changes `text`. A cast alone would round or cut in silence.
  func keeps(_ text: String) -> String? {
    if fidelity == .nothing || type.sql == "text" || type.sql == "bytea" { return nil }
    let stored = "\(text)::\(type.sql)"
    if fidelity == .spelling { return "format('%s', \(stored)) = \(text)" }
    guard [.textArray, .numberArray, .booleanArray].contains(type.encoding), type.base.hasSuffix("[]") else {
      return Self.keeps(text, as: stored, of: type.base)
    }
    let pairs = "SELECT unnest(\(text)::text[]) AS given, unnest(\(stored)) AS kept"
    let test = Self.keeps("pair.given", as: "pair.kept", of: String(type.base.dropLast(2)))
    return
      "CASE WHEN \(stored)::text = \(text) THEN true ELSE NOT EXISTS (SELECT FROM (\(pairs)) pair WHERE NOT \(test)) END"
  }

  private static func keeps(_ text: String, as stored: String, of base: String) -> String {
    "CASE WHEN \(stored)::text = \(text) THEN true ELSE \(respells(text, as: stored, of: base)) END"
  }

  /// Whether `stored`, which prints in another way than `text`, still says all that it did.
  private static func respells(_ text: String, as stored: String, of base: String) -> String {
    // The zeros of `007` and the sign of `+44` are no part of a number.
    let isPlainNumber = #"\#(text) !~ '^(\s|\+|-?0[^.eE])'"#
    let hasNoNanoseconds = #"\#(text) !~ '\.\d{6}0*[1-9]'"#
    let unsized = "\(stored)::text = \(text)::\(base)::text"
    switch base {
    case "numeric": return "\(stored) = \(text)::numeric AND \(isPlainNumber)"
    case "money": return "\(stored)::numeric = translate(\(text), '$,', '')::numeric AND \(isPlainNumber)"
    case "real", "double precision":
      let isSameNumber = "\(stored)::text::numeric = \(text)::numeric AND \(isPlainNumber)"
      return #"CASE WHEN \#(text) ~ '\d' THEN \#(isSameNumber) ELSE \#(unsized) END"#
    case "date", "timestamp without time zone", "timestamp with time zone":
      let isAbsolute = "\(text) !~* 'now|today|tomorrow|yesterday'"
      return "\(stored)::timestamptz = \(text)::timestamptz AND \(hasNoNanoseconds) AND \(isAbsolute)"
    case "time without time zone", "time with time zone":
      // Their input drops a date, and `time`'s a zone.
      let zone = base == "time with time zone" ? #"[+-][\d:]+"# : "[+-][0:]+"
      let isClock = #"\#(text) ~* '^\d\d?:\d\d(:[0-5]\d(\.\d+)?)? ?([ap]m)? ?(z|utc|\#(zone))?$'"#
      return "\(unsized) AND \(hasNoNanoseconds) AND \(isClock)"
    case "interval": return "\(unsized) AND \(hasNoNanoseconds)"
    case "smallint", "integer", "bigint", "oid", "name", #""char""#, "daterange", "tsrange", "tstzrange",
      "datemultirange", "tsmultirange", "tstzmultirange":
      return "false"
    default: return unsized
    }
  }
}
