import StoreAPI
import Wording

/// Runs a dump's script in an empty server, and gives it the roles that it names.
struct DumpLoader {
  /// One statement that the server refused.
  private struct Failure {
    var line: Substring
    var code: Substring
    var message: Substring
    var statement: Substring = ""

    /// Settings of a newer server, what `--clean` drops first, and what any server has already.
    var isHarmless: Bool {
      ["SET ", "DROP ", "COMMENT ", "CREATE ROLE ", "CREATE SCHEMA public"].contains { statement.hasPrefix($0) }
        || (statement.hasPrefix("ALTER ") && statement.contains(" DROP "))
    }

    var missingRole: String? { message.wholeMatch(of: /role "(.+)" does not exist/).map { String($0.1) } }

    /// Other messages may quote a value.
    var cause: String {
      let namesOnlyObjects = ["0A000", "3F000", "42704", "42809", "42883", "42P01", "58P01"].contains(code)
      return namesOnlyObjects ? String(message) : "SQLSTATE \(code)"
    }
  }

  private static let database = "fixture"

  let script: String
  /// As the operator wrote it.
  let label: String
  let server: ThrowawayServer

  /// Returns the name of the database that it has filled.
  func load() throws -> String {
    var roles: Set<String> = []
    while true {
      let failures = try attempt()
      let missing = Set(failures.compactMap(\.missingRole)).subtracting(roles)
      if missing.isEmpty {
        guard let first = failures.first(where: { !$0.isHarmless }) else { return try filledDatabase() }
        throw StoreError(
          .unusable, "\(label) does not load: at line \(first.line) of its SQL, \(first.cause)",
          hint: "it needs the schema too, and any extension that it uses; PG_BIN names the folder of another Postgres")
      }
      roles.formUnion(missing)
      try execute(
        databases().map { "DROP DATABASE \(SQLText.quote($0))" } + missing.map { "CREATE ROLE \(SQLText.quote($0))" })
    }
  }

  private func attempt() throws -> [Failure] {
    try execute(["CREATE DATABASE \(Self.database)"])
    let output = try server.psql(
      ["--echo-errors", "--set", "VERBOSITY=verbose", "--output", "/dev/null", "--file", script], in: Self.database)
    var failures: [Failure] = []
    for line in output.split(separator: "\n") where line.hasPrefix("psql:") {
      if let error = line.firstMatch(of: /:(\d+): ERROR:  (\w{5}): (.*)/) {
        failures.append(Failure(line: error.1, code: error.2, message: error.3))
      } else if let statement = line.firstMatch(of: /: STATEMENT:  (.*)/), let last = failures.indices.last {
        failures[last].statement = statement.1
      }
    }
    return failures
  }

  /// With `--create`, a dump makes a database of its own.
  private func filledDatabase() throws -> String {
    let made = try databases().filter { $0 != Self.database }
    guard made.count <= 1 else {
      throw StoreError(.unusable, "\(label) holds \(made.count) databases", hint: "dump only the application's")
    }
    return made.first ?? Self.database
  }

  private func databases() throws -> [String] {
    let query = "SELECT 'name ' || datname FROM pg_database WHERE NOT datistemplate AND datname <> 'postgres'"
    return try server.psql(["--command", query]).split(separator: "\n").filter { $0.hasPrefix("name ") }.map {
      String($0.dropFirst("name ".count))
    }
  }

  private func execute(_ statements: [String]) throws { try server.psql(statements.flatMap { ["--command", $0] }) }
}
