# R's bnlearn: `Rscript bnlearn.R JOB.json RESULT.json`. The timing follows worker.py.
suppressMessages(library(bnlearn))

factors_in <- function(path) read.csv(path, colClasses = "factor", check.names = FALSE)

# A task returns the function to call on each case, and one that summarises its result.
tasks <- list(
  learn = function(data) {
    frame <- factors_in(data)
    searches <- list(`hill-climbing` = hc, tabu = tabu, mmhc = mmhc)
    list(call = function(method) searches[[method]](frame), summarise = function(dag) unname(arcs(dag)))
  },
  learn_gaussian = function(data) {
    frame <- read.csv(data, check.names = FALSE)
    list(call = function(method) hc(frame), summarise = function(dag) unname(arcs(dag)))
  },
  fit = function(data, parents, reads = FALSE) {
    frame <- factors_in(data)
    dag <- empty.graph(names(frame))
    arcs(dag) <- cbind(from = unlist(parents), to = rep(names(parents), lengths(parents)))
    list(
      call = function(case) {
        force(case)  # Evaluating it is what counts the call.
        bn.fit(dag, if (reads) factors_in(data) else frame, replace.unidentifiable = TRUE)
      },
      summarise = function(net) lapply(net, function(node) as.vector(node$prob))
    )
  },
  sample = function(path, rows) {
    net <- read.bif(path)
    list(
      call = function(seed) {
        set.seed(seed)
        rbn(net, rows)
      },
      summarise = function(frame) unname(unlist(lapply(frame, function(v) c(table(v)) / rows)))
    )
  }
)

now <- function() as.numeric(Sys.time())

each_once <- function(task, cases) {
  start <- now()
  answers <- lapply(cases, task$call)
  list(seconds = (now() - start) / length(cases), answers = lapply(answers, task$summarise))
}

warm <- function(task, cases) {
  call <- function(number) task$call(cases[[number %% length(cases) + 1]])
  patience <- now() + 3
  answers <- list(task$summarise(call(0)))
  end <- now() + 1
  calls <- 1
  while (now() < patience && (now() < end || calls < 3)) call(calls <- calls + 1)

  rounds <- c()
  number <- 0
  patience <- now() + 3
  while (length(rounds) < 5 && now() < patience) {
    before <- number
    start <- now()
    first <- call(number <- number + 1)
    while (now() < start + 0.06) call(number <- number + 1)
    rounds <- c(rounds, (now() - start) / (number - before))
    if (length(rounds) == 1) answers[[2]] <- task$summarise(first)
  }
  list(seconds = median(rounds), answers = answers)
}

peak_memory <- function() {
  if (!file.exists("/proc/self/status")) return(0)
  1024 * as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE)))
}

files <- commandArgs(trailingOnly = TRUE)
job <- jsonlite::read_json(files[1])
start <- now()
task <- do.call(tasks[[job$task]], job$arguments)
setup <- now() - start
result <- if (job$mode == "once") each_once(task, job$cases) else warm(task, job$cases)
result <- c(result, setup = setup, memory = peak_memory())
jsonlite::write_json(result, files[2], auto_unbox = TRUE, digits = NA)
