# Simulates small crosses with R/qtl and freezes what R computes on them.
# Run `Rscript generate.R` in this folder. Made with qtl 1.74, qtl2 0.38, flexmix 2.3-20 and nlme.
suppressMessages({library(qtl); library(qtl2); library(flexmix); library(nlme)})
set.seed(1)
save_table <- function(table, name) {
  numbers <- vapply(table, is.double, TRUE)
  table[numbers] <- lapply(table[numbers], round, 7)
  write.csv(table, paste0(name, ".csv"), row.names = FALSE, quote = FALSE)
}

simulate <- function(type, n, ...) {
  with_x <- type %in% c("f2", "bc", "risib")
  map <- sim.map(c(80, 60, 50), c(6, 5, 4), include.x = with_x, eq.spacing = FALSE)
  for (i in seq_along(map)) map[[i]][] <- round(map[[i]], 2)
  made_as <- if (type %in% c("dh", "haploid")) "bc" else type
  cross <- sim.cross(map, n.ind = n, type = made_as, error.prob = 0.01, missing.prob = 0.1,
                     partial.missing.prob = if (type == "f2") 0.05 else 0, ...)
  class(cross)[1] <- type
  g <- pull.geno(fill.geno(cross, method = "argmax"))
  sex <- rbinom(n, 1, 0.5)
  age <- round(rnorm(n, 60, 5), 1)
  class <- rbinom(n, 1, 0.4)
  y <- 0.5 * g[, 3] + 0.6 * sex + 0.03 * age + exp(0.25 * g[, 9]) * rnorm(n)
  mixed <- ifelse(class == 1, 3 + 1.5 * g[, 2], 2 - g[, 2]) + rnorm(n, 0, 0.8)
  cross$pheno <- data.frame(id = paste0("i", 1:n), y = round(y, 3), mixed = round(mixed, 3),
                            age = age, w = sample(1:4, n, TRUE))
  if (type %in% c("f2", "bc")) cross$pheno$sex <- c("female", "male")[sex + 1]
  if (type == "f2") cross$pheno$pgm <- rbinom(n, 1, 0.5)
  cross
}

# Genotypes as the codes 1 to 5, with the X recoded so that 1, 2, 3 are AA, AB, BB for everyone.
save_cross <- function(cross, name) {
  g <- pull.geno(cross)
  map <- pull.map(cross, as.table = TRUE)
  type <- class(cross)[1]
  x <- map$chr == "X"
  if (!type %in% c("f2", "bc", "bcsft")) g[] <- c(1, 3)[g]
  if (type %in% c("f2", "bc")) {
    male <- cross$pheno$sex == "male"
    g[male, x] <- c(1, 3)[g[male, x]]
    reverse <- !male & (if (type == "f2") cross$pheno$pgm == 1 else FALSE)
    g[reverse, x] <- c(3, 2)[g[reverse, x]]
  }
  g[is.na(g)] <- 0
  save_table(cbind(cross$pheno, calls = apply(g, 1, paste, collapse = "")), paste0(name, "_cross"))
  data.frame(cross = name, marker = rownames(map), chr = map$chr, pos = map$pos)
}

# P(BB) - P(AA) and P(AB) for the first individuals, from probabilities [individual, state, locus].
expected <- function(probs, name) {
  do.call(rbind, lapply(names(probs), function(chr) {
    p <- probs[[chr]][1:8, , , drop = FALSE]
    total <- function(states) apply(p[, dimnames(p)[[2]] %in% states, , drop = FALSE], c(1, 3), sum)
    data.frame(cross = name, chr = chr, row = 0:7, locus = rep(seq_len(dim(p)[3]) - 1, each = 8),
               additive = c(total(c("BB", "BY", "B")) - total(c("AA", "AY", "A"))),
               heterozygous = c(total(c("AB", "BA"))))
  }))
}

maps <- probabilities <- scans <- NULL
for (type in c("f2", "bc", "riself", "risib", "dh", "haploid")) {
  cross <- simulate(type, if (type == "f2") 150 else 70)
  maps <- rbind(maps, save_cross(cross, type))
  two <- convert2cross2(cross)
  grid <- insert_pseudomarkers(two$gmap, step = 25)
  probs <- calc_genoprob(two, grid, error_prob = 0.01, map_function = "kosambi")
  probabilities <- rbind(probabilities, expected(probs, type))

  probs <- calc_genoprob(two, error_prob = 1e-4, map_function = "haldane")
  p <- cross$pheno
  named <- function(values) matrix(as.numeric(values), dimnames = list(p$id, "v"))
  scan <- function(...) c(scan1(probs, named(p$y), Xcovar = get_x_covar(two), ...))
  age <- named(p$age)
  scans <- rbind(scans, data.frame(
    cross = type, plain = scan(), age = scan(addcovar = age),
    interactive = scan(addcovar = age, intcovar = age),
    weighted = scan(addcovar = age, weights = setNames(p$w, p$id))))

  if (type != "f2") next
  p$male <- as.numeric(p$sex == "male")
  fits <- NULL
  for (chr in 1:2) for (marker in dimnames(probs[[chr]])[[3]]) {
    p$a <- probs[[chr]][, 3, marker] - probs[[chr]][, 1, marker]
    p$d <- probs[[chr]][, 2, marker]
    dglm <- function(mean, variance) {
      spread <- do.call(varComb, lapply(variance, function(v) varExp(form = reformulate(v))))
      c(logLik(gls(reformulate(mean, "y"), p, weights = spread, method = "ML"))) / log(10)
    }
    null <- "male"; full <- c("male", "a", "d"); best <- dglm(full, full)
    mixtures <- replicate(8, {
      fit <- flexmix(mixed ~ a + d, p, k = 2, control = list(tolerance = 1e-10, iter.max = 2000))
      sd <- parameters(fit)["sigma", ]
      if (fit@k == 2 && min(prior(fit)) >= 0.1 && (max(sd) / min(sd))^2 <= 10) fit@logLik else -Inf
    })
    fits <- rbind(fits, data.frame(
      marker = marker, mqtl = best - dglm(null, full), vqtl = best - dglm(full, null),
      mvqtl = best - dglm(null, null), two_class_loglik = max(mixtures)))
  }
  save_table(fits, "f2_fits")
}

for (scheme in list(c(0, 4), c(2, 2))) {
  name <- paste0("bc", scheme[1], "f", scheme[2])
  cross <- simulate("bcsft", 20, cross.scheme = scheme)
  maps <- rbind(maps, save_cross(cross, name))
  # For bcsft, calc.genoprob treats the transition table as symmetric, so that an F4's AB is
  # followed by BB more often than by AA. R/qtl's general HMM routine does not, so call that.
  probs <- lapply(cross$geno, function(chr) {
    g <- chr$data
    g[is.na(g)] <- 0
    out <- c(scheme, numeric(3 * length(g) - 2))
    out <- .C("calc_genoprobo_bcsft", nrow(g), ncol(g), as.integer(g), mf.k(diff(chr$map)), 0.01,
              out = out, PACKAGE = "qtl")$out
    aperm(array(out, c(dim(g), 3), list(NULL, NULL, c("AA", "AB", "BB"))), c(1, 3, 2))
  })
  probabilities <- rbind(probabilities, expected(probs, name))
}
save_table(maps, "maps")
save_table(probabilities, "probabilities")
save_table(scans, "slm")
