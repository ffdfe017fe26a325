<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="Tank" guid="{tank}">
  <CoSimulation modelIdentifier="Tank"/>
  <DefaultExperiment stepSize="0.5"/>
  <ModelVariables>
    <ScalarVariable name="flow" valueReference="0" causality="input"><Real start="0"/></ScalarVariable>
    <ScalarVariable name="valve.gain" valueReference="1" causality="parameter" variability="fixed"><Real start="1"/></ScalarVariable>
    <ScalarVariable name="level" valueReference="2" causality="output" initial="exact"><Real start="0"/></ScalarVariable>
    <ScalarVariable name="echo" valueReference="3" causality="output"><Real/></ScalarVariable>
    <ScalarVariable name="clock[1]" valueReference="4"><Real/></ScalarVariable>
    <ScalarVariable name="failAt" valueReference="5" causality="parameter" variability="fixed"><Real start="1e300"/></ScalarVariable>
    <ScalarVariable name="failWith" valueReference="0" causality="parameter" variability="fixed"><Integer start="0"/></ScalarVariable>
    <ScalarVariable name="steps" valueReference="1" causality="output" variability="discrete"><Integer/></ScalarVariable>
    <ScalarVariable name="open" valueReference="0" causality="input" variability="discrete"><Boolean start="true"/></ScalarVariable>
    <ScalarVariable name="filled" valueReference="1" causality="output" variability="discrete"><Boolean/></ScalarVariable>
    <ScalarVariable name="levelFile" valueReference="0" causality="parameter" variability="fixed"><String start=""/></ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs><Unknown index="3"/><Unknown index="4"/><Unknown index="8"/><Unknown index="10"/></Outputs>
  </ModelStructure>
</fmiModelDescription>
