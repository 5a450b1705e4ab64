SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA migrator;
CREATE FUNCTION migrator.reject_plaintext() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE check_violation USING MESSAGE = format('migrator: %s may not be written into %s', coalesce(TG_ARGV[1], 'plaintext'), TG_ARGV[0]); END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE migrator.checkpoints (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.erasures (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.history (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.keys (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.meta (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.migrations (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.tables (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.libraries (
    id integer NOT NULL,
    rails text,
    searched text,
    lockbox text,
    fernet text,
    laravel text,
    prisma text,
    tink text,
    nostr text,
    encryption_version smallint DEFAULT 0 NOT NULL,
    lockbox_ciphertext text
);
CREATE TABLE public.trips (
    id integer NOT NULL,
    title text,
    goal integer,
    encryption_version smallint DEFAULT 0 NOT NULL,
    sealed text
);
CREATE TABLE public.visits (
    email text,
    town text,
    code text,
    encryption_version smallint DEFAULT 0 NOT NULL,
    email_bidx text
);
INSERT INTO migrator.history VALUES ('2026-12-31T00:54:06.134Z 70ab3931', '{"command":"run","counts":{"encrypted":14,"null":4,"sealed":14},"failedAuthentications":0,"id":"70ab3931","keyID":"622bab8d7d20f563","notes":[],"status":"done","time":"2026-12-31T00:54:06.134Z","user":"root"}');
INSERT INTO migrator.history VALUES ('2026-12-31T00:54:07.169Z 746cf010', '{"command":"finalize","counts":{"emptied":4,"null":4,"sealed":14},"failedAuthentications":0,"id":"746cf010","keyID":"622bab8d7d20f563","notes":[],"status":"done","time":"2026-12-31T00:54:07.169Z","user":"root"}');
INSERT INTO migrator.meta VALUES ('format', '{"version":2}');
INSERT INTO migrator.meta VALUES ('key', '{"earlier":[],"hasUntrackedValues":false,"id":"622bab8d7d20f563","lookupKeyID":"e619f899de2eaff3","seals":14,"since":"2026-12-31T00:54:06.471Z","wrappedLookupKey":"{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"0fb22129471cb9a8\",\"iv\":\"Z7Q6PEH1Q8BdysIj\",\"ct\":\"OenjbPWQi29E7IPO10K2LrZIO8ZvNnE2y473jrkbGaE\",\"tag\":\"YkbM2ZQdeyUKFyeR6H2n1g\",\"aad\":\"bG9va3VwIDIAYmxvYg\",\"t\":\"blob\"}"}');
INSERT INTO migrator.meta VALUES ('seal', '{"mac":"9511f562d63442792e69c777a59b48e9ecee8da8bf4498c12b0407a1eeda1348"}');
INSERT INTO migrator.migrations VALUES ('1', '{"fields":["libraries.rails","libraries.searched","libraries.lockbox","libraries.fernet","libraries.laravel","libraries.prisma","libraries.tink","libraries.nostr","trips.title","trips.goal","visits.email","visits.town","visits.code"],"finishedAt":"2026-12-31T00:54:06.957Z","id":1,"snapshot":{"bytes":786,"database":"features (oid 16384) in the cluster 7725265092676569778","directory":"/tmp/fixture.CwAq/migrator-snapshots","file":"migration-1-090fc449106d.snapshot","id":"090fc449106db695e70b44df5eca76e7","keyID":"622bab8d7d20f563","rows":5,"status":"deleted","version":2},"startedAt":"2026-12-31T00:54:06.471Z","status":"done"}');
INSERT INTO migrator.tables VALUES ('2', '{"edits":[{"fields":[],"grantsOf":["title","goal"],"isUndo":false,"kind":"versionColumn","name":"encryption_version"},{"fields":["title","goal"],"grantsOf":["title","sealed"],"isUndo":false,"kind":"textColumn","name":"sealed"}],"fields":[{"bind":"column","column":"title","context":"trips.title","foreign":"report","holdsLookalikes":false,"isFilled":true,"isListed":true,"isRollingBack":false,"member":{"context":"trips.sealed","name":"title"},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"emptied","rowKey":["id"],"tier":"high","twin":"sealed"},{"bind":"column","column":"goal","context":"trips.goal","foreign":"report","holdsLookalikes":false,"isFilled":true,"isListed":true,"isRollingBack":false,"member":{"context":"trips.sealed","name":"goalCents"},"migration":1,"originalType":{"base":"integer","encoding":"int","sql":"integer"},"plaintext":"emptied","rowKey":["id"],"tier":"high","twin":"sealed"}],"id":2,"isGuarded":false,"key":["id"],"name":{"name":"trips","schema":"public"},"owed":[],"scrub":{"shortfalls":[],"time":"2026-12-31T00:54:07.507Z"},"validation":{"fields":{"goal":{"null":1,"sealed":1},"title":{"sealed":2}},"rows":2,"time":"2026-12-31T00:54:06.957Z"},"versionColumn":"encryption_version"}');
INSERT INTO migrator.tables VALUES ('3', '{"edits":[{"check":{"definition":"CHECK ((length(code) < 9))"},"fields":["code"],"isUndo":false,"kind":"dropCheck","name":"visits_code_check"},{"fields":[],"grantsOf":["email","town","code"],"isUndo":false,"kind":"versionColumn","name":"encryption_version"},{"fields":["email"],"grantsOf":["email"],"isUndo":false,"kind":"textColumn","name":"email_bidx"},{"fields":["email"],"index":{"isUnique":true,"terms":["\"email_bidx\""]},"isUndo":false,"kind":"index","name":"visits_email_bidx_key_480703"},{"fields":[],"isUndo":false,"kind":"guard","name":"migrator_guard_3","trigger":{"columns":["email","town","code"],"conditionalColumns":[],"emptiedColumns":[],"emptyColumns":["town"],"indexes":{"email":"email_bidx"},"prefixes":{}}}],"fields":[{"bind":"column","column":"email","context":"visits.email","foreign":"report","holdsLookalikes":false,"indexColumn":"email_bidx","isListed":true,"isRollingBack":false,"lookup":{"normalize":["casefold"]},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":[],"tier":"high"},{"bind":"column","column":"town","context":"visits.town","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"keepsEmpty":true,"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":[],"tier":"medium"},{"bind":"column","column":"code","context":"visits.code","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":[],"tier":"high"}],"id":3,"isGuarded":true,"key":["ctid"],"name":{"name":"visits","schema":"public"},"owed":[],"scrub":{"shortfalls":[],"time":"2026-12-31T00:54:07.507Z"},"uniqueIndexes":[{"fields":["email"],"index":{"isUnique":true,"terms":["\"email_bidx\""]}}],"validation":{"fields":{"code":{"null":1,"sealed":1},"email":{"null":1,"sealed":1},"town":{"null":1,"sealed":1}},"rows":2,"time":"2026-12-31T00:54:06.957Z"},"versionColumn":"encryption_version"}');
INSERT INTO migrator.tables VALUES ('1', '{"edits":[{"fields":[],"grantsOf":["rails","searched","lockbox","fernet","laravel","prisma","tink","nostr"],"isUndo":false,"kind":"versionColumn","name":"encryption_version"},{"fields":["lockbox"],"grantsOf":["lockbox","lockbox_ciphertext"],"isUndo":false,"kind":"textColumn","name":"lockbox_ciphertext"}],"fields":[{"bind":"none","column":"rails","context":"libraries.rails","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"library":{"column":"rails","isSettled":true,"keyID":"e1080bc850b76499","settings":{"digest":"sha256","downcases":false,"isDeterministic":false,"name":"rails"},"table":"libraries"},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"]},{"bind":"none","column":"searched","context":"libraries.searched","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"library":{"column":"searched","isSettled":true,"keyID":"3c4a0ef776f5bca2","settings":{"digest":"sha256","downcases":false,"isDeterministic":true,"name":"rails"},"table":"libraries"},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"]},{"bind":"none","column":"lockbox","context":"libraries.lockbox","foreign":"report","holdsLookalikes":false,"isFilled":true,"isListed":true,"isRollingBack":false,"library":{"column":"lockbox_ciphertext","isSettled":true,"keyID":"91ef00f70a7e019e","settings":{"downcases":false,"isDeterministic":false,"name":"lockbox"},"table":"libraries"},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"emptied","rowKey":["id"],"twin":"lockbox_ciphertext"},{"bind":"none","column":"fernet","context":"libraries.fernet","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"library":{"column":"fernet","isSettled":true,"keyID":"a80af8fa7340adca","settings":{"downcases":false,"isDeterministic":false,"name":"fernet"},"table":"libraries"},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"]},{"bind":"none","column":"laravel","context":"libraries.laravel","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"library":{"column":"laravel","isSettled":true,"keyID":"8e9d3fe646bee125","settings":{"downcases":false,"isDeterministic":false,"name":"laravel"},"table":"libraries"},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"]},{"bind":"none","column":"prisma","context":"libraries.prisma","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"library":{"column":"prisma","isSettled":true,"keyID":"a05e5d70410d2917","settings":{"downcases":false,"isDeterministic":false,"name":"prisma"},"table":"libraries"},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"]},{"bind":"none","column":"tink","context":"libraries.tink","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"library":{"column":"tink","isSettled":true,"settings":{"downcases":false,"isDeterministic":false,"name":"tink"},"table":"libraries"},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"],"tier":"high"},{"bind":"none","column":"nostr","context":"libraries.nostr","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"library":{"column":"nostr","isSettled":true,"keyID":"e3f4e7b8c1c7cdb9","settings":{"downcases":false,"isDeterministic":false,"name":"nip44"},"table":"libraries"},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"]}],"id":1,"isGuarded":false,"key":["id"],"name":{"name":"libraries","schema":"public"},"owed":[],"scrub":{"shortfalls":[],"time":"2026-12-31T00:54:07.507Z"},"validation":{"fields":{"fernet":{"sealed":1},"laravel":{"sealed":1},"lockbox":{"sealed":1},"nostr":{"sealed":1},"prisma":{"sealed":1},"rails":{"sealed":1},"searched":{"sealed":1},"tink":{"sealed":1}},"rows":1,"time":"2026-12-31T00:54:06.957Z"},"versionColumn":"encryption_version"}');
INSERT INTO public.libraries VALUES (1, '{"p":"DeOOZvtR","h":{"iv":"AeHv0c2+eypvjfzH","at":"8LKtBmX81PWhiospEzTTPg=="}}', '{"p":"pfbSoyFG","h":{"iv":"bm66Y+5OKerkc9Po","at":"4mxfau2lMhGQOnN4Z6JE6Q=="}}', NULL, 'gAAAAABrNaeuyzX7RV7x0xr0FeQ_UzZf_Ut1rYgnHYhpCb88DS4rjEd_OLHPR_7MbVtWV2Dlugrai_oZIc9lIyIs5PZZG4rgyw==', 'eyJpdiI6InFPRlRwaFFTenBtRHJUa294dTlEN3c9PSIsInZhbHVlIjoiTnJsZ3ZZZFpyZ2RiVlhNZU5qM1BOZz09IiwibWFjIjoiYzVkNDI5NGZlMWQyMjM4MmNlZjk1MGRkNDc4NmMwNTg1YTkyYjFmNzgwMjdkYzc5YTVhYmI1YzE2NDM4YTcwMiIsInRhZyI6IiJ9', 'v1.aesgcm256.9a33b82f.kIhZnaVqORWEGfi_.h6uTNWJ7xbWOXWGQbj_PfirL9JQi7A==', 'AX9AmsB2WyIS2LTTUSd7WWxz8vZHW0MDL/tcfPy6qnF/ot77CX2L', 'Av0Tz9Ka8y+0AyG6gkt296fzrOplDz+fEbKjoBDHuJwGYRxsm3nZB524AHBYHtBXDxJNc6KO3xRRifHCIHpiKlJC+ctNDhp820wd6U318lo8JTi9fy8nR8cnd5addcWI4OqZ', 1, '9mdBJbzcoSaB5mGLT93ytGwLbZigcKL3y+dSKDsW1u2gJQ==');
INSERT INTO public.trips VALUES (1, NULL, NULL, 1, '{"v":1,"alg":"AES-GCM-256","kid":"87c20ca06d41bddc","iv":"c31p_KFhU19tpVdD","ct":"d3vG8eAjqKcylX2pkRT1ovSB8B69Tqsgb5DBnskxdVWbKmQ7_A","tag":"hNG9cJwmjfYgqwje4kgCGw","aad":"dHJpcHMuc2VhbGVkAGpzb24","t":"json"}');
INSERT INTO public.trips VALUES (2, NULL, NULL, 1, '{"v":1,"alg":"AES-GCM-256","kid":"87c20ca06d41bddc","iv":"G3RF6y5JHIIOfhzL","ct":"OqUGWO2uPxddIWZOWaQn1QPMPKZf","tag":"R1OiwupNS4ROHuJwBTXerQ","aad":"dHJpcHMuc2VhbGVkAGpzb24","t":"json"}');
INSERT INTO public.visits VALUES ('{"v":1,"alg":"AES-GCM-256","kid":"87c20ca06d41bddc","iv":"AWAlnGt0B8aV4Abb","ct":"woPJZI8lKGvXkcSEgwIRBQ","tag":"pWHkwQH3EFbSUC9pm49EPw","aad":"dmlzaXRzLmVtYWlsAHRleHQ"}', '{"v":1,"alg":"AES-GCM-256","kid":"7f47dd35104adcbc","iv":"Y7TklHEqarBDQFjt","ct":"gRTg0M3yRh9P","tag":"lDWGpYfAJf6Vg3e4zD13QA","aad":"dmlzaXRzLnRvd24AdGV4dA"}', '{"v":1,"alg":"AES-GCM-256","kid":"87c20ca06d41bddc","iv":"DdpEdMxKwHHCmFbv","ct":"cYthXQ","tag":"MyqgINpj3AtAz2id2s3rBA","aad":"dmlzaXRzLmNvZGUAdGV4dA"}', 1, '3950702ba985525b276e3c3576dac408208be5e72bc157b80a50e72cc0045582');
INSERT INTO public.visits VALUES (NULL, '', NULL, 1, NULL);
ALTER TABLE ONLY migrator.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.meta
    ADD CONSTRAINT meta_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.tables
    ADD CONSTRAINT tables_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.libraries
    ADD CONSTRAINT libraries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.trips
    ADD CONSTRAINT trips_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.visits
    ADD CONSTRAINT visits_email_key UNIQUE (email);
CREATE UNIQUE INDEX visits_email_bidx_key_480703 ON public.visits USING btree (email_bidx);
CREATE TRIGGER migrator_guard_3_insert AFTER INSERT ON public.visits FOR EACH ROW WHEN ((((new.email IS NOT NULL) AND (NOT (((new.email COLLATE "C") ~~ '{%"AES-GCM-256%'::text) AND ((new.email COLLATE "C") ~~ '{%"ct"%'::text) AND ((new.email COLLATE "C") ~~ '{%"tag"%'::text)))) OR ((length(new.town) > 0) AND (NOT (((new.town COLLATE "C") ~~ '{%"AES-GCM-256%'::text) AND ((new.town COLLATE "C") ~~ '{%"ct"%'::text) AND ((new.town COLLATE "C") ~~ '{%"tag"%'::text)))) OR ((new.code IS NOT NULL) AND (NOT (((new.code COLLATE "C") ~~ '{%"AES-GCM-256%'::text) AND ((new.code COLLATE "C") ~~ '{%"ct"%'::text) AND ((new.code COLLATE "C") ~~ '{%"tag"%'::text)))) OR ((new.email IS NOT NULL) AND (COALESCE(length(new.email_bidx), 0) <> 64)))) EXECUTE FUNCTION migrator.reject_plaintext('visits (email, town, code), nor a value without its blind index');
CREATE TRIGGER migrator_guard_3_update AFTER UPDATE ON public.visits FOR EACH ROW WHEN ((((new.email IS NOT NULL) AND (NOT (((new.email COLLATE "C") ~~ '{%"AES-GCM-256%'::text) AND ((new.email COLLATE "C") ~~ '{%"ct"%'::text) AND ((new.email COLLATE "C") ~~ '{%"tag"%'::text))) AND (new.email IS DISTINCT FROM old.email)) OR ((length(new.town) > 0) AND (NOT (((new.town COLLATE "C") ~~ '{%"AES-GCM-256%'::text) AND ((new.town COLLATE "C") ~~ '{%"ct"%'::text) AND ((new.town COLLATE "C") ~~ '{%"tag"%'::text))) AND (new.town IS DISTINCT FROM old.town)) OR ((new.code IS NOT NULL) AND (NOT (((new.code COLLATE "C") ~~ '{%"AES-GCM-256%'::text) AND ((new.code COLLATE "C") ~~ '{%"ct"%'::text) AND ((new.code COLLATE "C") ~~ '{%"tag"%'::text))) AND (new.code IS DISTINCT FROM old.code)) OR ((new.email IS NOT NULL) AND (COALESCE(length(new.email_bidx), 0) <> 64) AND ((new.email IS DISTINCT FROM old.email) OR (new.email_bidx IS DISTINCT FROM old.email_bidx))))) EXECUTE FUNCTION migrator.reject_plaintext('visits (email, town, code), nor a value without its blind index');
