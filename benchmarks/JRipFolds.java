// Cross-validates Weka's JRip on given folds: java -cp weka.jar JRipFolds.java TABLE.arff FOLDS
// FOLDS holds each row's fold number. Prints accuracy, conditions and seconds for each fold.

import java.io.FileReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import weka.classifiers.rules.JRip;
import weka.core.Instances;

public class JRipFolds {
    public static void main(String[] args) throws Exception {
        Instances table = new Instances(new FileReader(args[0]));
        table.setClassIndex(table.numAttributes() - 1);
        int[] folds = Files.lines(Path.of(args[1])).mapToInt(Integer::parseInt).toArray();
        for (int fold : Arrays.stream(folds).distinct().sorted().toArray()) {
            Instances train = new Instances(table, 0), test = new Instances(table, 0);
            for (int row = 0; row < folds.length; row++) {
                (folds[row] == fold ? test : train).add(table.instance(row));
            }
            JRip learner = new JRip();
            long start = System.nanoTime();
            learner.buildClassifier(train);
            double seconds = (System.nanoTime() - start) / 1e9;
            double right = 0, conditions = 0;
            for (int row = 0; row < test.numInstances(); row++) {
                if (learner.classifyInstance(test.instance(row)) == test.instance(row).classValue()) {
                    right++;
                }
            }
            for (Object rule : learner.getRuleset().toArray()) {
                conditions += ((weka.classifiers.rules.Rule) rule).size();
            }
            System.out.println(right / test.numInstances() + " " + conditions + " " + seconds);
        }
    }
}
