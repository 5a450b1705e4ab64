// swift-tools-version: 6.0
import PackageDescription

// The folder of Sources/Primitives that is compiled, and the libraries that it calls. The Makefile asks for OpenSSL
// everywhere, since the command line needs Argon2 and secp256k1.
#if canImport(Darwin)
  let usesOpenSSL = Context.environment["MIGRATOR_OPENSSL"] != nil
#else
  let usesOpenSSL = true
#endif
let backEnd: (unused: String, libraries: [Target.Dependency]) =
  usesOpenSSL ? ("CryptoKit", ["CArgon2", "COpenSSL"]) : ("OpenSSL", [])

// What a layer may see. A target may import only what it lists, and CI checks that.
let values: [Target.Dependency] = ["FieldCrypto", "Primitives", "Wording"]
let storeAPI = values + ["StoreAPI"]
let policy = values + ["LibraryFormats", "MigrationPolicy"]
let engine = policy + ["MigrationEngine", "StoreAPI"]
let deviceFeatures: [Target.Dependency] = [
  "KeySlots", "OwnerKeys", "Preferences", "Secrets", "StoreBackup", "Transfer",
]
let features: [Target.Dependency] = ["Audit", "Discovery"] + deviceFeatures

let package = Package(
  name: "migrator",
  platforms: [.macOS(.v15), .iOS(.v18)],
  products: [
    .executable(name: "migrator", targets: ["MigratorCLI"]),
    .library(name: "FieldCrypto", targets: ["FieldCrypto"]),
    .library(name: "MigratorKit", targets: ["MigratorKit"]),
    .library(name: "MigratorSQLite", targets: ["MigratorSQLite"]),
  ],
  targets: [
    .executableTarget(
      name: "MigratorCLI",
      dependencies: engine + features + [
        "CProcess", "ChildProcess", "MigratorKit", "MigratorSQLite", "PolicyYAML", "PostgresDumps",
      ]),
    .target(name: "MigratorKit", dependencies: engine + ["MigratorSQLite", "PolicyYAML", "PostgresStore"]),
    .target(name: "MigratorSQLite", dependencies: engine + deviceFeatures + ["SQLiteStore"]),

    .target(name: "Audit", dependencies: engine + ["Discovery"]),
    .target(name: "Discovery", dependencies: engine + ["PolicyYAML"]),
    .target(name: "KeySlots", dependencies: engine),
    .target(name: "OwnerKeys", dependencies: engine),
    .target(name: "PostgresDumps", dependencies: storeAPI + ["ChildProcess"]),
    .target(name: "Preferences", dependencies: engine + ["Secrets"]),
    .target(name: "Secrets", dependencies: ["FieldCrypto"]),
    .target(name: "StoreBackup", dependencies: engine + ["SQLiteStore"]),
    .target(name: "Transfer", dependencies: engine + ["OwnerKeys"]),
    .target(name: "MigrationEngine", dependencies: policy + ["StoreAPI"]),

    .target(name: "SQLiteStore", dependencies: storeAPI + ["CSQLite"]),
    .target(name: "PostgresStore", dependencies: storeAPI + ["CPostgres", "ChildProcess"]),
    .target(name: "StoreAPI", dependencies: values),

    .target(name: "PolicyYAML", dependencies: policy + ["CYAML"]),
    .target(name: "MigrationPolicy", dependencies: values + ["LibraryFormats"]),
    .target(name: "LibraryFormats", dependencies: values + ["CZlib"]),
    .target(name: "FieldCrypto", dependencies: ["Primitives"]),
    .target(name: "Primitives", dependencies: backEnd.libraries, exclude: [backEnd.unused]),
    .target(name: "Wording"),
    .target(name: "ChildProcess"),

    .testTarget(name: "FieldCryptoTests", dependencies: values + ["LibraryFormats"]),
    .testTarget(name: "MigrationPolicyTests", dependencies: policy + ["PolicyYAML"]),
    .testTarget(
      name: "MigratorTests",
      dependencies: engine + features + ["CPostgres", "CSQLite", "MigratorKit", "MigratorSQLite", "PolicyYAML"]),

    .systemLibrary(name: "CProcess"),
    .systemLibrary(name: "CSQLite", pkgConfig: "sqlite3", providers: [.apt(["libsqlite3-dev"]), .brew(["sqlite"])]),
    .systemLibrary(name: "CPostgres", pkgConfig: "libpq", providers: [.apt(["libpq-dev"]), .brew(["libpq"])]),
    .systemLibrary(name: "COpenSSL", pkgConfig: "libcrypto", providers: [.apt(["libssl-dev"]), .brew(["openssl@3"])]),
    .systemLibrary(name: "CArgon2", pkgConfig: "libargon2", providers: [.apt(["libargon2-dev"]), .brew(["argon2"])]),
    .systemLibrary(name: "CZlib", providers: [.apt(["zlib1g-dev"])]),
    .systemLibrary(name: "CYAML", pkgConfig: "yaml-0.1", providers: [.apt(["libyaml-dev"]), .brew(["libyaml"])]),
  ]
)

// The fuzzer links only with the sanitizer flags that `make fuzz` gives, so no other build may see it.
if Context.environment["MIGRATOR_FUZZ"] != nil {
  package.targets += [
    .executableTarget(
      name: "Fuzzer", dependencies: engine + ["CFuzzer", "PolicyYAML", "Transfer"], path: "Fuzz/Targets"),
    .systemLibrary(name: "CFuzzer", path: "Fuzz/CFuzzer"),
  ]
}

// Only `make bench` builds the library's benchmark.
if Context.environment["MIGRATOR_BENCH"] != nil {
  package.targets.append(
    .executableTarget(name: "LibraryBench", dependencies: ["FieldCrypto", "MigratorSQLite"], path: "bench/Library"))
}
