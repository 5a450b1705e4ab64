import ChildProcess
import StoreAPI
import Wording

/// Postgres's own programs, all of one installation.
struct Programs: Sendable {
  private static let needed = ["initdb", "pg_ctl", "psql", "pg_restore"]

  private let folder: String
  /// No PG variable is passed on, so none can lead a program to a real server.
  let environment: [String: String]

  /// Takes those in PG_BIN, else the newest that Debian keeps off the PATH, else those on it.
  init(environment: [String: String]) throws {
    let debian = "/usr/lib/postgresql"
    let versions = ((try? FileManager.default.contentsOfDirectory(atPath: debian)) ?? []).compactMap(Int.init)
    let path = (environment["PATH"] ?? "").split(separator: ":").map(String.init)
    let places = environment["PG_BIN"].map { [$0] } ?? versions.sorted(by: >).map { "\(debian)/\($0)/bin" } + path
    let found = places.first { place in
      Self.needed.allSatisfy { FileManager.default.isExecutableFile(atPath: "\(place)/\($0)") }
    }
    guard let found else {
      throw StoreError(
        .unusable,
        "a Postgres dump needs a server to load it into, and initdb, pg_ctl, psql and pg_restore were not found",
        hint:
          "install them, as with `apt install postgresql` or `brew install postgresql`; or set PG_BIN to their folder")
    }
    folder = URL(filePath: found).path
    self.environment = ["PATH": "/usr/bin:/bin", "LC_ALL": "C"]
  }

  func path(of program: String) -> String { "\(folder)/\(program)" }

  /// Returns what it has printed. `launcher` goes before it on the command line.
  @discardableResult
  func run(_ program: String, _ arguments: [String], through launcher: [String] = []) throws -> String {
    let child: ChildProcess
    do {
      child = try ChildProcess(
        launcher + [path(of: program)] + arguments, environment: environment, capturesErrors: true)
    } catch {
      throw StoreError(.unusable, "cannot start \(launcher.first ?? program): \(error)")
    }
    let (bytes, failure) = child.finish()
    let output = String(decoding: bytes, as: UTF8.self)
    guard let failure else { return output }
    // What psql prints may quote the dump's rows.
    let cause = program == "psql" ? nil : output.split(separator: "\n").last { $0.contains(program) }
    throw StoreError(
      .unusable, "\(program) \(failure)\(cause.map { ": \($0)" } ?? "")",
      hint: "the dump has to be whole, and no newer than this Postgres; PG_BIN names the folder of another")
  }
}
