belief network "Garden"
node Season
{
    name : "Time of year";
    type : discrete[3] =
    {
        "dry",
        "mild",
        "wet"
    };
    position : (40, 30);
}
node Hose { type : discrete [ 2 ] = { "on", "off" }; }
node Lawn { type : discrete [ 2 ] = { "soaked", "parched" }; }
probability ( Season ) {
   0.5, 0.3, 0.2;
}
probability (Hose | Season) {
  (2) : 0.1, 0.9;
  (0) : 0.7, 0.3;
  (1) : 0.4, 0.6;
}
probability ( Lawn | Season, Hose ) {
  (0, 0) : 0.8, 0.2;
  (0, 1) : 0.05, 0.95;
  (1, 0) : 0.85, 0.15;
  (1, 1) : 0.25, 0.75;
  (2, 0) : 0.99, 0.01;
  (2, 1) : 0.9, 0.1;
}
