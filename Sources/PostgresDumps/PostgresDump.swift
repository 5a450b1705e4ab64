import FieldCrypto
import StoreAPI
import Synchronization
import Wording

/// A file from `pg_dump`, which stands in for a database. Its server runs from the first use until this is released.
package final class PostgresDump: Sendable {
  private static let heading = "-- PostgreSQL database"
  /// How a script starts whose comments have been taken out, as those of Rails' structure.sql are.
  private static let firstStatements = [
    "SET statement_timeout", "SET client_encoding", "SET standard_conforming_strings", "SELECT pg_catalog.",
  ]

  private let path: String
  private let isScript: Bool
  private let isCompressed: Bool
  private let environment: [String: String]
  private let loaded = Mutex<(server: ThrowawayServer, database: String)?>(nil)

  /// Nil for any other file. Closing a file drops this process's locks on it, so SQLite must not have it open.
  package init?(at path: String, environment: [String: String]) {
    let type = (try? FileManager.default.attributesOfItem(atPath: URL(filePath: path).resolvingSymlinksInPath().path))?[
      .type]
    let isFolder = type as? FileAttributeType == .typeDirectory
    guard isFolder || type as? FileAttributeType == .typeRegular,
      let start = try? OpenFile(reading: isFolder ? path + "/toc.dat" : path).read(upTo: 8192)
    else { return nil }
    let text = String(decoding: start, as: UTF8.self)
    let lines = text.split(whereSeparator: \.isNewline)
    isScript = !["PGDMP", "toc.dat\0"].contains { start.starts(with: $0.utf8) }
    let looksLikeScript = lines.contains { line in
      ([Self.heading] + Self.firstStatements).contains { line.hasPrefix($0) }
    }
    isCompressed = start.starts(with: [0x1F, 0x8B])
    guard !isScript || isCompressed || (looksLikeScript && !start.starts(with: "SQLite format 3".utf8)) else {
      return nil
    }
    self.path = path
    self.environment = environment
  }

  /// The address of a database that holds what the dump does.
  package func url(for access: StoreAccess) throws -> String {
    if isCompressed { throw StoreError(.unusable, "\(path) is compressed", hint: "unpack it with gunzip") }
    guard access == .planning || access == .sandbox else {
      throw StoreError(
        .unusable, "\(path) is a dump, which serves only `init`, `plan` and a dry run",
        hint: "load it into a server, and give that database's URL")
    }
    return try loaded.withLock { loaded in
      let ready = try loaded ?? load()
      loaded = ready
      return ready.server.url(of: ready.database)
    }
  }

  private func load() throws -> (server: ThrowawayServer, database: String) {
    let server = try ThrowawayServer(Programs(environment: environment))
    let script = server.folder + "/dump.sql"
    if isScript {
      try FileManager.default.copyItem(atPath: URL(filePath: path).resolvingSymlinksInPath().path, toPath: script)
      try requireEnding(in: script)
    } else {
      try server.programs.run("pg_restore", ["--file", script, "--", path])
    }
    try server.adopt(script)
    return (server, try DumpLoader(script: script, label: path, server: server).load())
  }

  /// Half a dump loads without an error, and would pass for a smaller schema.
  private func requireEnding(in script: String) throws {
    let text = try Data(contentsOf: URL(filePath: script), options: .alwaysMapped)
    let isHeaded = text.prefix(8192).firstRange(of: Data(Self.heading.utf8)) != nil
    guard isHeaded, text.firstRange(of: Data(" dump complete".utf8)) == nil else { return }
    throw StoreError(.unusable, "\(path) stops before the end of the dump", hint: "dump the database again")
  }
}
