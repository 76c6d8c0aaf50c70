# Times one piece of work in R on two cores, and prints the seconds.
# Usage: Rscript peers.R WORK FOLDER_OF_CROSSES
suppressMessages({library(qtl2); library(flexmix); library(parallel)})
arguments <- commandArgs(TRUE)
file <- function(name) file.path(arguments[2], name)
seconds <- function(work) system.time(work)[["elapsed"]]
fastest <- function(work) min(replicate(3, seconds(work())))
set.seed(1)

# A copy, because read_cross2 unpacks a zip beside itself.
zip <- file.path(tempdir(), "b6btbr.zip")
invisible(file.copy(file("b6btbr.zip"), zip))
b6 <- read_cross2(zip)
markers <- calc_genoprob(b6, error_prob = 1e-4, map_function = "haldane")
insulin <- b6$pheno[, "log10_insulin_10wk", drop = FALSE]
sex <- function(cross) cbind(sex = setNames(as.numeric(cross$is_female), ind_ids_geno(cross)))

permute <- function(cross, trait, step) {
  grid <- if (step > 0) insert_pseudomarkers(cross$gmap, step = step) else cross$gmap
  probs <- calc_genoprob(cross, grid, error_prob = 1e-4, map_function = "haldane")
  seconds(scan1perm(probs, trait, addcovar = sex(cross), n_perm = 1000, cores = 2))
}

many_traits <- function(missing) {
  ids <- ind_ids_geno(b6)
  traits <- matrix(rnorm(length(ids) * 5000), ncol = 5000, dimnames = list(ids, 1:5000))
  traits[runif(length(traits)) < missing] <- NA
  seconds(scan1(markers, traits, addcovar = sex(b6), Xcovar = get_x_covar(b6), cores = 2))
}

elapsed <- switch(arguments[1],
  read = fastest(function() read_cross2(zip)),
  probabilities = fastest(function() calc_genoprob(b6, error_prob = 1e-4, cores = 2)),
  kumar_permutations = {
    invisible(capture.output(kumar <- suppressWarnings(qtl::read.cross("csv", file = file("kumar.csv")))))
    kumar <- convert2cross2(kumar)
    permute(kumar, kumar$pheno[, "Avg_Counts", drop = FALSE], 2)
  },
  b6_permutations = permute(b6, insulin, 0),
  flexmix = {
    keep <- rownames(insulin)[!is.na(insulin)]
    columns <- unlist(lapply(markers, function(p) {
      lapply(seq_len(dim(p)[3]), function(i) p[keep, c(1, 2), i])
    }), recursive = FALSE)
    base <- data.frame(y = insulin[keep, 1], sex = sex(b6)[keep, 1])
    seconds(mclapply(columns, mc.cores = 2, function(g) {
      try(flexmix(y ~ sex + a + b, cbind(base, a = g[, 1], b = g[, 2]), k = 2)@logLik, TRUE)
    }))
  },
  complete_traits = many_traits(0),
  gappy_traits = many_traits(0.05)
)
cat(elapsed, "\n")
