# Makes the files in this folder with R/qtl. Run it here: Rscript generate.R
library(qtl)
set.seed(1)

simulate <- function(type, ...) {
  map <- sim.map(c(60, 50, 50), n.mar = 5, include.x = type %in% c("f2", "bc"))
  cross <- sim.cross(map, n.ind = 60, type = type, missing.prob = 0.1, ...)
  cross$pheno <- data.frame(y = round(rnorm(60), 3), id = paste0("r", 1:60))
  if (type %in% c("f2", "bc")) {
    # Each X call is 1 or 2, and what that means depends on these.
    cross$pheno$sex <- factor(rep(c("female", "male"), 30))
    if (type == "f2") cross$pheno$pgm <- rep(0:1, each = 30)
  }
  cross
}
f2 <- simulate("f2", partial.missing.prob = 0.1)
bc <- simulate("bc")
riself <- simulate("riself")
bcsft <- simulate("bcsft", cross.scheme = c(0, 4))
saveRDS(f2, "f2.rds")
save(bc, riself, bcsft, file = "three.RData", compress = "xz")

results <- lapply(c("f2", "bc", "riself", "bcsft"), function(name) {
  cross <- get(name)
  covariates <- if (name %in% c("f2", "bc")) cbind(sex = getsex(cross)$sex)
  lod <- scanone(calc.genoprob(cross), method = "hk", addcovar = covariates)$lod
  map <- est.map(cross, error.prob = 0.002, offset = 0)
  data.frame(cross = name, marker = markernames(cross), lod = lod, estimated = unlist(map),
             typed = ntyped(cross, "mar"))
})
write.csv(do.call(rbind, results), "results.csv", row.names = FALSE, quote = FALSE)
